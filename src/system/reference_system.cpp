#include "system/reference_system.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "eval/claims.hpp"

namespace riffle::system {
namespace {

using eval::Machine;
using eval::Outcome;
using eval::Trigger;

constexpr std::size_t most_alternatives = std::size_t{1} << 20U;

void check_alternatives(std::size_t count) {
  if (count > most_alternatives) {
    throw lang::Error(fmt::format("there are more than {} ways to crash within one step", most_alternatives),
                      "use a smaller instance");
  }
}

// Each receiver gets any prefix of its messages. The last way is that all get all.
std::vector<std::vector<eval::Parcel>> partial_deliveries(std::span<const eval::Parcel> sends) {
  std::vector<std::vector<eval::Parcel>> partial{{}};
  std::map<NodeId, std::ptrdiff_t> meant;
  for (const eval::Parcel& parcel : sends) {
    for (std::size_t i = 0, known = partial.size(); i < known; ++i) {
      if (std::ranges::count(partial[i], parcel.to, &eval::Parcel::to) == meant[parcel.to]) {
        partial.push_back(partial[i]);
        partial.back().push_back(parcel);
      }
    }
    ++meant[parcel.to];
    check_alternatives(partial.size());
  }
  return partial;
}

// Lists the steps of one state.
class Expansion {
 public:
  Expansion(const ReferenceSystem& reference, const State& state)
      : reference_(reference),
        environment_(reference.environment()),
        state_(state),
        around_(reference.snapshot(state)) {}

  std::vector<Step> steps() && {
    for (ChannelId channel = 0; channel < state_.channels.size(); ++channel) {
      add_deliveries(channel);
    }
    const bool deliverable = !steps_.empty();
    for (NodeId node = 0; node < reference_.size(); ++node) {
      add_unprompted(node, environment_.instant && deliverable);
    }
    std::ranges::stable_sort(steps_, {}, [](const Step& step) { return step.event.node; });
    if (environment_.clocked && !pressing_ && (resting_ || !steps_.empty())) {
      add_tick();
    }
    if (steps_.empty() && environment_.perfect_timeouts) {
      add_perfect_timeouts();
    }
    if (std::ranges::all_of(steps_, [](const Step& step) { return is_lazy(step.event, step.outcome); })) {
      add_round();
    }
    add_faults();
    return std::move(steps_);
  }

 private:
  [[nodiscard]] std::vector<Outcome> outcomes(NodeId node, Trigger trigger) const {
    std::vector<Outcome> result;
    trigger.checkpoints = environment_.needs_checkpoints();
    reference_.machine().step(node, state_.nodes[node].local, trigger, around_, result);
    return result;
  }

  State& add(const Event& event) { return steps_.emplace_back(Step{.event = event, .next = state_}).next; }

  void add_one(const Event& event, const Outcome& outcome) {
    Step& step = steps_.emplace_back(Step{.event = event, .outcome = outcome});
    if (!outcome.failure) {
      step.next = state_;
      if (event.channel != no_channel) {
        deliver(step.next.channels[event.channel], event.position, reference_.channels()[event.channel].order);
      }
      reference_.apply(step.next, event.node, outcome, event.crash);
    }
  }

  void add_with_crashes(Event event, const Outcome& outcome) {
    add_one(event, outcome);
    for (const Interruption& interruption :
         interruptions(outcome, reference_.budgets_for(event.node, state_.budgets))) {
      event.crash = interruption.crash;
      add_one(event, interruption.outcome);
    }
  }

  void add_deliveries(ChannelId id) {
    const Channel& channel = reference_.channels()[id];
    const Queue& queue = state_.channels[id];
    for (std::uint32_t position = 0; position < queue.size(); ++position) {
      if (!may_come_next(queue, position, channel.order)) {
        continue;
      }
      const std::size_t before = steps_.size();
      Event event{EventKind::receive, channel.to, id, position, queue[position].message};
      if (Machine::crashed(state_.nodes[channel.to].local)) {
        event.kind = EventKind::discard;
        lose(add(event).channels[id], position);
      }
      for (const Outcome& outcome : outcomes(channel.to, reference_.delivery(id, event.message))) {
        add_with_crashes(event, outcome);
      }
      pressing_ |= steps_.size() > before && queue[position].age >= environment_.delay;
    }
  }

  [[nodiscard]] bool throttled(NodeId node, lang::EventName action) const {
    const auto throttle = std::ranges::find(environment_.throttles, action, &Throttle::action);
    for (ChannelId id = 0; throttle != environment_.throttles.end() && id < state_.channels.size(); ++id) {
      const Channel& channel = reference_.channels()[id];
      if ((channel.from == node || channel.to == node) && state_.channels[id].size() > throttle->backlog) {
        return true;
      }
    }
    return false;
  }

  void add_unprompted(NodeId node, bool lazy_forbidden) {
    if (state_.nodes[node].restarting) {
      for (const Outcome& outcome : outcomes(node, {Trigger::Kind::restart})) {
        add_with_crashes({EventKind::restart, node}, outcome);
      }
    }
    for (const Outcome& outcome : outcomes(node, {Trigger::Kind::unprompted})) {
      pressing_ |= !outcome.lazy;
      if (outcome.lazy && (lazy_forbidden || state_.nodes[node].rest > 0)) {
        resting_ = true;
      } else {
        add_own({EventKind::unprompted, node}, outcome);
      }
    }
    if (reference_.times_out_freely(node)) {
      for (const Outcome& outcome : outcomes(node, {Trigger::Kind::timeout})) {
        add_own({EventKind::timeout, node}, outcome);
      }
    }
  }

  void add_own(const Event& event, const Outcome& outcome) {
    if (throttled(event.node, outcome.name)) {
      steps_.push_back({event, outcome, true});
    } else {
      add_with_crashes(event, outcome);
    }
  }

  void add_tick() {
    State& next = add({EventKind::tick});
    for (NodeState& node : next.nodes) {
      node.rest = std::max(node.rest - 1, 0);
    }
    for (Queue& queue : next.channels) {
      age(queue, environment_.delay);
    }
  }

  void add_perfect_timeouts() {
    for (NodeId node = 0; node < reference_.size(); ++node) {
      for (const Outcome& outcome : outcomes(node, {Trigger::Kind::timeout})) {
        add_with_crashes({EventKind::timeout, node}, outcome);
      }
    }
  }

  void add_round() {
    if (std::ranges::none_of(reference_.machine().program().roles, &lang::Role::has_round)) {
      return;
    }
    State with_round = state_;
    for (NodeId node = 0; node < reference_.size(); ++node) {
      eval::Value& local = with_round.nodes[node].local;
      local = reference_.machine().begin_round(node, local, around_).value_or(local);
    }
    if (with_round != state_) {
      add({EventKind::round}) = with_round;
    }
  }

  void add_faults() {
    for (ChannelId id = 0; id < state_.channels.size(); ++id) {
      const Queue& queue = state_.channels[id];
      for (std::uint32_t position = 0; position < queue.size(); ++position) {
        for (const Fault fault : {loss, duplication}) {
          if (state_.budgets[fault] != 0 && is_distinct(queue, position)) {
            const EventKind kind = fault == loss ? EventKind::loss : EventKind::duplication;
            State& next = add({kind, eval::nobody, id, position, queue[position].message});
            (fault == loss ? lose : duplicate)(next.channels[id], position);
            next.budgets = spend(next.budgets, fault);
          }
        }
      }
    }
    for (NodeId node = 0; node < reference_.size(); ++node) {
      for (const Fault fault : {crash_stop, crash_restart}) {
        if (reference_.budgets_for(node, state_.budgets)[fault] != 0 && !Machine::crashed(state_.nodes[node].local)) {
          reference_.apply(add({.kind = EventKind::crash, .node = node, .crash = fault}), node,
                           {.local = state_.nodes[node].local}, fault);
        }
      }
    }
  }

  const ReferenceSystem& reference_;
  const Environment& environment_;
  const State& state_;
  eval::Snapshot around_;
  std::vector<Step> steps_;
  bool pressing_ = false;  // something must happen before the next tick
  bool resting_ = false;   // a lazy action waits only for time to pass
};

}  // namespace

const eval::Failure* Start::failure() const {
  const auto failed = std::ranges::find_if(outcomes, [](const Outcome& outcome) { return outcome.failure != nullptr; });
  return failed == outcomes.end() ? nullptr : failed->failure.get();
}

// A crash comes at a send, with the variables as they are there, or after the last assignment. Messages wait in the
// sender's buffers, so it can take with it any that were sent before. That all arrive after the last assignment is left
// out: it is the whole step, then a crash.
std::vector<Interruption> interruptions(const Outcome& outcome, const Budgets& budgets) {
  std::vector<Interruption> result;
  if (outcome.failure || (budgets[crash_stop] == 0 && budgets[crash_restart] == 0)) {
    return result;
  }
  const auto add = [&](const eval::Checkpoint& at, bool whole) {
    std::vector<std::vector<eval::Parcel>> partial = partial_deliveries(std::span(outcome.sends).first(at.sends));
    partial.resize(partial.size() - (whole ? 1 : 0));
    for (const Fault fault : {crash_stop, crash_restart}) {
      for (std::size_t i = 0; budgets[fault] != 0 && i < partial.size(); ++i) {
        Outcome& cut_short = result.emplace_back(Interruption{fault, outcome}).outcome;
        cut_short.local = at.local;
        cut_short.sends = partial[i];
        cut_short.marks.resize(at.marks);
        cut_short.checkpoints.assign(whole ? 0 : 1, at);
      }
    }
  };
  add({outcome.local, outcome.sends.size(), outcome.marks.size()}, true);
  for (const eval::Checkpoint& checkpoint : outcome.checkpoints) {
    if (Machine::crash(checkpoint.local) != Machine::crash(outcome.local)) {
      add(checkpoint, false);
    }
  }
  return result;
}

Budgets spend(Budgets budgets, Fault fault) {
  if (budgets[fault] != unlimited) {
    --budgets[fault];
  }
  return budgets;
}

ReferenceSystem::ReferenceSystem(const Machine& machine, Environment environment, std::function<void()> check_limits)
    : machine_(&machine),
      environment_(std::move(environment)),
      check_limits_(std::move(check_limits)),
      tells_messages_apart_(tells_messages_apart(machine.program(), environment_)) {
  const bool anonymous = std::ranges::any_of(machine.program().messages, &lang::MessageKind::anonymous);
  const eval::Topology& topology = *machine.instance().topology;
  for (NodeId node = 0; node < machine.instance().size(); ++node) {
    first_into_.push_back(static_cast<ChannelId>(channels_.size()));
    for (const NodeId from : topology.in[node]) {
      if (from != node) {
        channels_.push_back({from, node, environment_.order});
      }
    }
    channels_.push_back({node, node, environment_.order});
    if (anonymous) {
      channels_.push_back({eval::nobody, node, std::max(environment_.order, Order::unordered)});
    }
  }
  first_into_.push_back(static_cast<ChannelId>(channels_.size()));
}

Budgets ReferenceSystem::budgets_for(NodeId node, Budgets budgets) const {
  for (const Fault fault : {crash_stop, crash_restart}) {
    const std::set<std::string>& victims = environment_.victims[fault];
    budgets[fault] = victims.empty() || victims.contains(machine_->role(node).name) ? budgets[fault] : 0;
  }
  return budgets;
}

Trigger ReferenceSystem::delivery(ChannelId channel, eval::Value message) const {
  return {.kind = Trigger::Kind::receive,
          .from = channels_[channel].from,
          .message = message,
          .is_subject = tells_messages_apart_ && channels_[channel].order != Order::fifo};
}

ChannelId ReferenceSystem::channel_between(NodeId from, NodeId to) const {
  ChannelId channel = first_into_[to];
  while (channels_[channel].from != from) {
    ++channel;
  }
  return channel;
}

ChannelId ReferenceSystem::channel_of(const eval::Parcel& sent) const {
  const bool anonymous = machine_->program().messages[eval::kind_of(sent.message)].anonymous;
  return channel_between(anonymous ? eval::nobody : sent.from, sent.to);
}

NodeState ReferenceSystem::after(NodeState node, const Outcome& outcome, std::optional<Fault> crash) const {
  if (crash) {
    return {Machine::crash(outcome.local), 0, crash == crash_restart};
  }
  return {outcome.local, outcome.lazy ? environment_.gap : node.rest, false};
}

void ReferenceSystem::apply(State& state, NodeId node, const Outcome& outcome, std::optional<Fault> crash) const {
  state.nodes[node] = after(state.nodes[node], outcome, crash);
  for (const eval::Parcel& parcel : outcome.sends) {
    const ChannelId channel = channel_of(parcel);
    push(state.channels[channel], parcel.message, channels_[channel].order);
  }
  if (crash) {
    state.budgets = spend(state.budgets, *crash);
  }
}

std::vector<Way> ways_to_start(const ReferenceSystem& reference, NodeId node, bool initiator) {
  std::vector<Way> ways;
  for (Outcome& outcome : reference.machine().start(node, initiator, reference.environment().needs_checkpoints())) {
    reference.check_limits();
    const std::size_t whole = ways.size();
    ways.push_back({std::move(outcome)});
    for (Interruption& interruption :
         interruptions(ways[whole].outcome, reference.budgets_for(node, reference.environment().budgets))) {
      ways.push_back({std::move(interruption.outcome), interruption.crash});
    }
  }
  return ways;
}

Starts::Starts(const ReferenceSystem& reference, const std::vector<bool>& initiators)
    : reference_(&reference), may_crash_(reference.environment().crashes()) {
  for (NodeId node = 0; node < reference.size(); ++node) {
    ways_.push_back(ways_to_start(reference, node, initiators[node]));
  }
  const auto& cutoffs = reference.machine().program().cutoffs;
  const auto initially = std::ranges::find(cutoffs, lang::Cutoff::Kind::initially, &lang::Cutoff::kind);
  initially_ = initially == cutoffs.end() ? nullptr : &*initially;
}

Starts::Iterator Starts::begin() {
  const bool only_one_is_in_place = size_ == 1 && initially_ == nullptr;  // as usual: nothing to make again
  made_ = only_one_is_in_place ? 1 : 0;
  ended_ = false;
  chosen_.assign(ways_.size(), 0);
  if (!only_one_is_in_place) {
    settle(std::ranges::none_of(ways_, &std::vector<Way>::empty));
  }
  return {this};
}

// Turns the odometer on, and returns false after its last position.
bool Starts::advance() {
  for (std::size_t node = chosen_.size(); node-- > 0; chosen_[node] = 0) {
    if (++chosen_[node] < ways_[node].size()) {
      return true;
    }
  }
  return false;
}

// Makes the start that the odometer shows, unless it has more crashes than the budgets allow. Then the odometer is left
// at the last position that overspends at the same node, so that all of those are passed over at once.
bool Starts::assemble() {
  Budgets left = reference_->environment().budgets;
  for (NodeId node = 0; node < ways_.size(); ++node) {
    const std::optional<Fault> crash = ways_[node][chosen_[node]].crash;
    if (crash && left[*crash] == 0) {
      while (++node < ways_.size()) {
        chosen_[node] = ways_[node].size() - 1;
      }
      return false;
    }
    left = crash ? spend(left, *crash) : left;
  }
  State& state = start_.state;
  state.nodes.assign(ways_.size(), {});
  state.channels.assign(reference_->channels().size(), {});
  state.budgets = reference_->environment().budgets;
  start_.outcomes.resize(ways_.size());
  for (NodeId node = 0; node < ways_.size(); ++node) {
    const Way& way = ways_[node][chosen_[node]];
    start_.outcomes[node] = way.outcome;
    if (!way.outcome.failure) {
      reference_->apply(state, node, way.outcome, way.crash);
    }
  }
  if (start_.failure() != nullptr) {
    state = {};
  }
  return true;
}

// Goes on from the odometer's position, if there is one `more`, to the first that is a start.
void Starts::settle(bool more) {
  for (; more; more = advance()) {
    reference_->check_limits();
    if (assemble() && (initially_ == nullptr || start_.failure() != nullptr ||
                       eval::may_start(reference_->machine(), reference_->snapshot(start_.state)))) {
      ++made_;
      return;
    }
  }
  if (made_ == 0 && initially_ != nullptr && !narrowed_) {
    throw lang::Error(initially_->where, "an instance has no initial state that meets the spec's 'initially' lines");
  }
  ended_ = true;
  size_ = made_;
}

std::size_t Starts::size() {
  if (nodes_are_independent()) {
    std::size_t product = 1;
    for (const std::vector<Way>& ways : ways_) {
      product = __builtin_mul_overflow(product, ways.size(), &product) ? SIZE_MAX : product;
    }
    return product;
  }
  for (Iterator start = size_ ? Iterator{this} : begin(); !size_;) {
    ++start;
  }
  return *size_;
}

const Start& Starts::at(std::size_t index) {
  if (nodes_are_independent() && index < size()) {
    chosen_.resize(ways_.size());
    for (std::size_t node = ways_.size(); node-- > 0; index /= ways_[node].size()) {
      chosen_[node] = index % ways_[node].size();
    }
    assemble();
    return start_;
  }
  for (const Start& start : *this) {
    if (made_ > index) {
      return start;
    }
  }
  throw std::out_of_range("there is no such initial state");
}

const Start& Starts::with(std::vector<std::size_t> ways) {
  chosen_ = std::move(ways);
  assemble();
  return start_;
}

// A node's first way has no crash, and a way that fails has none, so the budgets allow this start.
const Start* Starts::first_failing() {
  const auto fails = [](const Way& way) { return way.outcome.failure != nullptr; };
  const bool at_once = std::ranges::any_of(ways_, [&](const std::vector<Way>& ways) { return fails(ways[0]); });
  for (std::size_t node = ways_.size(); node-- > 0;) {
    if (const auto way = std::ranges::find_if(ways_[node], fails); way != ways_[node].end()) {
      chosen_.assign(ways_.size(), 0);
      chosen_[node] = at_once ? 0 : static_cast<std::size_t>(way - ways_[node].begin());
      assemble();
      return &start_;
    }
  }
  return nullptr;
}

void Starts::for_each_outcome(const std::function<void(NodeId, const Outcome&)>& visit) {
  if (initially_ == nullptr) {
    for (NodeId node = 0; node < ways_.size(); ++node) {
      for (const Way& way : ways_[node]) {
        visit(node, way.outcome);
      }
    }
    return;
  }
  for (const Start& start : *this) {
    for (NodeId node = 0; node < ways_.size(); ++node) {
      visit(node, start.outcomes[node]);
    }
  }
}

void Starts::keep_only(const std::function<bool(NodeId, const Outcome&)>& fits) {
  for (NodeId node = 0; node < ways_.size(); ++node) {
    std::erase_if(ways_[node], [&](const Way& way) { return !fits(node, way.outcome); });
  }
  narrowed_ = true;
  size_.reset();
}

std::vector<Step> ReferenceSystem::steps(const State& state) const { return Expansion(*this, state).steps(); }

eval::Snapshot ReferenceSystem::snapshot(const State& state) const {
  eval::Snapshot result;
  for (const NodeState& node : state.nodes) {
    result.locals.push_back(node.local);
  }
  for (ChannelId id = 0; id < state.channels.size(); ++id) {
    for (const Transit& transit : state.channels[id]) {
      result.in_flight.push_back({channels_[id].from, channels_[id].to, transit.message});
    }
  }
  return result;
}

bool is_final(const std::vector<Step>& steps) {
  return std::ranges::all_of(steps, [](const Step& step) { return step.event.is_fault(); });
}

}  // namespace riffle::system
