#include "eval/machine.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "eval/interpreter.hpp"

namespace riffle::eval {
namespace {

using lang::Op;
using lang::Term;

Header header_of(Value local) { return Header::of(local.items()[0]); }

Value with_header(std::span<const Value> items, Header header) {
  std::vector<Value> copy(items.begin(), items.end());
  copy[0] = header.value();
  return Value::sequence(copy);
}

const Term& waiting_term(const Machine::Bound& bound, const lang::Process& process, std::size_t wait) {
  const Term* term = &bound.code.routines[process.run].body;
  for (const std::uint32_t index : process.waits[wait].path) term = &(*term)[index];
  return *term;
}

Machine::Report appending(std::vector<Outcome>& out) {
  return [&out](const Outcome& outcome) { out.push_back(outcome); };
}

// The steps of one node from one local state.
class Stepper : Interpreter {
 public:
  Stepper(const Machine::Bound& bound, NodeId node, std::span<const Value> before, const Snapshot* around,
          const Machine::Report& report, bool checkpoints)
      : Interpreter(bound),
        process_(bound.process(node)),
        node_(node),
        before_(before),
        header_(Header::of(before[0])),
        initiator_(bound.program.dependence.initiators ? bound.instance.initiators[node] : header_.initiator != 0),
        around_(around),
        report_(report) {
    // Kept by the thread, so that a step allocates nothing.
    thread_local Outcome draft;
    thread_local std::vector<Choice> trail;
    outcome_ = &draft;
    trail_ = &trail;
    notes_checkpoints_ = checkpoints;
  }

  void start(bool restarting) {
    explore({.name = restarting ? lang::restart_event : lang::run_event}, [&] {
      for (const std::uint32_t index : process_.variables) {
        const lang::Variable& variable = bound_.code.variables[index];
        if (restarting && (variable.modifiers.durable || variable.modifiers.ghost)) continue;
        if (execute(enter(variable.routine)) == Flow::blocked) return false;
      }
      for (const lang::Step& step : restarting ? std::span(process_.restarts) : std::span<const lang::Step>()) {
        if (execute(enter(step.routine)) == Flow::blocked) return false;
      }
      return settle(process_.run == lang::unset ? Flow::onward : execute(enter(process_.run)));
    });
  }

  void unprompted() {
    if (header_.rounds_due != 0) {
      rounds();
      return;
    }
    if (header_.wait != 0) {
      const Term& wait = waiting_term(bound_, process_, header_.wait);
      if (wait.op == Op::await) {
        continue_run(lang::run_event, [&] {
          if (!holds(wait[0])) return Flow::blocked;
          if (bound_.explaining) note_statement(wait);
          pass(wait.point);
          return Flow::onward;
        });
      }
    }
    guarded(process_.actions);
  }

  void guarded(const std::vector<lang::Step>& steps) {
    for (const lang::Step& step : steps) {
      explore(step, [&] {
        const bool arrives = keep_waiting(execute(enter(step.routine)));
        if (arrives && step.fair_arguments > 0) name_arguments(step.fair_arguments);
        return arrives;
      });
    }
  }

  void receive(const Trigger& trigger) {
    const std::uint32_t kind = kind_of(trigger.message);
    if (header_.wait != 0) {
      for (const Term& arm : waiting_term(bound_, process_, header_.wait).args) {
        if (arm.op != Op::arm || arm.index != kind) continue;
        continue_run(bound_.code.message_events[kind], [&] { return take(arm, trigger); });
      }
    }
    for (const lang::Step& step : process_.handlers) {
      if (bound_.code.routines[step.routine].body.index != kind) continue;
      explore(step, [&] { return keep_waiting(take(enter(step.routine), trigger)); });
    }
  }

  Header with_rounds_due() {
    Header header = header_;
    for (std::size_t i = 0; i < process_.rounds.size(); ++i) {
      try {
        rewind();
        if (execute(enter(process_.rounds[i].routine)[0]) == Flow::blocked) continue;
      } catch (const Failure&) {
        header.round_guard_failed = 1;
      }
      header.rounds_due |= 1U << i;
    }
    return header;
  }

 private:
  // A guard that was true when the round began is not asked again. Each handler is a step, and they come in any order.
  void rounds() {
    const Header due = header_;
    for (std::size_t i = 0; i < process_.rounds.size(); ++i) {
      if ((due.rounds_due & (1U << i)) == 0) continue;
      header_.rounds_due = due.rounds_due & ~(1U << i);
      header_.round_guard_failed = header_.rounds_due == 0 ? 0 : due.round_guard_failed;
      explore(process_.rounds[i], [&] {
        const Term& body = enter(process_.rounds[i].routine);
        if (due.round_guard_failed != 0) execute(body[0]);
        return keep_waiting(run_block(body, 1));
      });
    }
  }

  void name_arguments(std::size_t count) {
    std::vector<Value> arguments;
    for (const Typed& choice : std::span(outcome_->choices).first(count)) arguments.push_back(choice.value);
    outcome_->subject = Value::sequence(arguments);
  }

  const Term& enter(std::uint32_t routine) {
    open_frame(bound_.code.routines[routine].frame_size);
    return bound_.code.routines[routine].body;
  }

  Flow take(const Term& arm, const Trigger& trigger) {
    std::ranges::copy(trigger.message.items(), at_.frame + arm.slot);
    at_.frame[arm.slot] = Value::number(trigger.from);
    if (trigger.is_subject) outcome_->subject = trigger.message;
    if (!holds(arm[0])) return Flow::blocked;
    if (bound_.explaining) note_statement(arm);
    return execute(arm[1]);
  }

  template <class PassWait>
  void continue_run(lang::EventName name, PassWait pass_wait) {
    const lang::Wait& wait = process_.waits[header_.wait];
    explore({.name = name}, [&] {
      const Term& run = enter(process_.run);
      for (std::size_t i = 0; i < wait.live.size(); ++i) at_.frame[wait.live[i]] = before_[1 + header_.variables + i];
      return settle(resume(run, wait.path, pass_wait()));
    });
  }

  // These two make the new local state, if there is one.
  bool keep_waiting(Flow flow) {
    if (flow == Flow::blocked) return false;
    variables_[0] = header_.value();
    outcome_->local = Value::sequence({variables_, before_.size()});
    return true;
  }

  bool settle(Flow flow) {
    if (flow == Flow::blocked) return false;
    Header header{.variables = header_.variables};
    header.wait = flow == Flow::wait ? waits_at_ : 0;
    const lang::Wait& wait = process_.waits[header.wait];
    header.initiator = wait.reads_initiator && initiator_ && !bound_.program.dependence.initiators ? 1 : 0;
    const Value* const frame = at_.frame;
    const std::span<Value> after = open_frame(static_cast<std::uint32_t>(1 + header.variables + wait.live.size()));
    std::copy_n(variables_, 1 + header.variables, after.begin());
    after[0] = header.value();
    for (std::size_t i = 0; i < wait.live.size(); ++i) after[1 + header.variables + i] = frame[wait.live[i]];
    outcome_->local = Value::sequence(after);
    return true;
  }

  void rewind() {
    stack_.resize(base_);
    stack_.append_range(before_);
    variables_ = stack_.data() + base_;
    at_ = {nullptr, variables_, node_, initiator_, 0, around_};
    set_home(node_, variables_);
    choices_made_ = 0;
    outcome_->sends.clear();
    outcome_->marks.clear();
    outcome_->subject = {};
    outcome_->choices.clear();
    outcome_->points.clear();
    outcome_->statements.clear();
    outcome_->checkpoints.clear();
  }

  // Runs every way through one step, counting through the trail like an odometer.
  template <class Run>
  void explore(const lang::Step& step, Run run) {
    outcome_->name = step.name;
    outcome_->lazy = step.lazy;
    fuel_ = step_fuel;
    longest_loop_ = nullptr;
    longest_rounds_ = 0;
    trail_->clear();
    std::size_t outcomes = 0;
    while (fuel_ >= 0) {
      rewind();
      try {
        if (outcomes == max_outcomes) {
          fuel_ = -1;
          throw Failure{process_.where,
                        fmt::format("the step '{}' has more than {} outcomes", bound_.program.event_names[step.name],
                                    max_outcomes),
                        true};
        }
        if (run()) {
          ++outcomes;
          fuel_ += fuel_for_an_outcome;
          report_(*outcome_);
        }
      } catch (const Failure& failure) {
        Outcome failed = *outcome_;
        failed.local = {};
        failed.sends.clear();
        failed.failure = std::make_shared<const Failure>(failure);
        ++outcomes;
        report_(failed);
      }
      while (!trail_->empty() && ++trail_->back().taken == size_of(trail_->back().options)) trail_->pop_back();
      if (trail_->empty()) return;
    }
  }

  const lang::Process& process_;
  NodeId node_;
  std::span<const Value> before_;
  Header header_;
  bool initiator_;
  const Snapshot* around_;
  const Machine::Report& report_;
};

}  // namespace

Machine::Machine(const lang::Program& program, Instance instance, std::vector<Value> parameters, bool explaining) {
  auto bound =
      std::make_unique<Bound>(Bound{program, *program.code, std::move(instance), std::move(parameters), explaining});
  bind_instance(*bound);
  bound_ = std::move(bound);
}

Machine::~Machine() = default;

const lang::Program& Machine::program() const { return bound_->program; }
const Instance& Machine::instance() const { return bound_->instance; }
const std::vector<Value>& Machine::parameters() const { return bound_->parameters; }
const lang::Role& Machine::role(NodeId node) const { return bound_->program.roles[bound_->roles[node]]; }

std::vector<Outcome> Machine::start(NodeId node, bool initiator, bool checkpoints) const {
  std::vector<Value> blank(1 + role(node).variables.size());
  Header header{.initiator = initiator};
  header.variables = blank.size() - 1;
  blank[0] = header.value();
  std::vector<Outcome> out;
  Stepper(*bound_, node, blank, nullptr, appending(out), checkpoints).start(false);
  if (out.empty()) {
    // Without this, there would be no state at all, and every claim would hold.
    out.emplace_back().failure = std::make_shared<const Failure>(
        Failure{bound_->process(node).where, "this process has no initial state: it chooses from nothing"});
  }
  return out;
}

void Machine::step(NodeId node, Value local, const Trigger& trigger, const Snapshot& around,
                   std::vector<Outcome>& out) const {
  step(node, local, trigger, around, appending(out));
}

void Machine::step(NodeId node, Value local, const Trigger& trigger, const Snapshot& around,
                   const Report& report) const {
  Header header = header_of(local);
  if ((header.crashed != 0) != (trigger.kind == Trigger::Kind::restart)) return;
  if (header.rounds_due != 0 && trigger.kind != Trigger::Kind::unprompted) return;
  if (header.crashed != 0) {
    header.crashed = 0;
    header.initiator = instance().initiators[node] ? 1 : 0;
    local = with_header(local.items(), header);
  }
  Stepper stepper(*bound_, node, local.items(), &around, report, trigger.checkpoints);
  switch (trigger.kind) {
    case Trigger::Kind::unprompted:
      stepper.unprompted();
      break;
    case Trigger::Kind::receive:
      stepper.receive(trigger);
      break;
    case Trigger::Kind::timeout:
      stepper.guarded(bound_->process(node).timeouts);
      break;
    case Trigger::Kind::restart:
      stepper.start(true);
      break;
  }
}

Value Machine::visible_part(NodeId node, Value local) const {
  std::vector<Value> part(1 + role(node).variables.size());
  for (const std::uint32_t index : bound_->process(node).variables) {
    const lang::Variable& variable = bound_->code.variables[index];
    if (variable.modifiers.visible) part[variable.place] = local.items()[variable.place];
  }
  return Value::sequence(part);
}

Value Machine::crash(Value local) {
  const Header header{.crashed = 1, .variables = header_of(local).variables};
  return with_header(local.items().first(1 + header.variables), header);
}

bool Machine::crashed(Value local) { return header_of(local).crashed != 0; }

std::optional<Value> Machine::begin_round(NodeId node, Value local, const Snapshot& around) const {
  if (crashed(local)) return {};

  const Header header = Stepper(*bound_, node, local.items(), &around, {}, false).with_rounds_due();
  if (header.rounds_due == 0) return {};
  return with_header(local.items(), header);
}

std::span<const Value> Machine::variables(NodeId node, Value local) const {
  return local.items().subspan(1, role(node).variables.size());
}

std::optional<lang::Location> Machine::waiting_at(NodeId node, Value local) const {
  const Header header = header_of(local);
  if (header.wait == 0) return {};
  return waiting_term(*bound_, bound_->process(node), header.wait).where;
}

}  // namespace riffle::eval
