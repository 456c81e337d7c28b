#include "report/recording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "report/story.hpp"
#include "verify/confirm_states.hpp"

namespace riffle::report {
namespace {

using lang::ClaimKind;
using system::EventKind;
using system::Start;
using system::State;
using system::Step;
using system::World;
using verify::Trace;
using Moves = std::vector<Move>;

void add_outcome(Move& move, const eval::Machine& machine, const eval::Outcome& outcome, const State* before) {
  const eval::Instance& instance = machine.instance();
  for (const eval::Typed& choice : outcome.choices) {
    move.cause.choices.push_back(eval::show(instance, choice));
  }
  if (outcome.failure) {
    return;
  }
  for (const eval::Parcel& parcel : outcome.sends) {
    move.effect.sends.push_back(
        fmt::format("{} to {}", eval::show_message(machine, parcel.message), instance.topology->names[parcel.to]));
  }
  for (const lang::EventName mark : outcome.marks) {
    move.effect.marks.push_back(machine.program().event_names[mark]);
  }
  const NodeId node = move.cause.node;
  const std::span<const eval::Value> values = machine.variables(node, outcome.local);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (before == nullptr || machine.variables(node, before->nodes[node].local)[i] != values[i]) {
      const lang::Field& variable = machine.role(node).variables[i];
      move.effect.changes.push_back(variable.name + " = " + eval::show(instance, {variable.type, values[i]}));
    }
  }
}

// How many parts of their effects differ; nothing if their causes do.
std::optional<int> distance(const Moves& a, const Moves& b) {
  if (!std::ranges::equal(a, b, {}, &Move::cause, &Move::cause)) {
    return {};
  }
  int sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const Move::Effect& x = a[i].effect;
    const Move::Effect& y = b[i].effect;
    sum += (x.position != y.position ? 1 : 0) + (x.sends != y.sends ? 1 : 0) + (x.changes != y.changes ? 1 : 0) +
           (x.marks != y.marks ? 1 : 0);
  }
  return sum;
}

// The candidates with the wanted cause whose effect is nearest to the wanted one.
template <class Candidate, class Recorder>
std::vector<Candidate> nearest(std::vector<Candidate> candidates, const Moves& wanted, Recorder moves_of) {
  std::vector<Candidate> best;
  int least = 0;
  for (Candidate& candidate : candidates) {
    const std::optional<int> away = distance(wanted, moves_of(candidate));
    if (away && (best.empty() || *away <= least)) {
      best.resize(*away < least ? 0 : best.size());
      best.push_back(std::move(candidate));
      least = *away;
    }
  }
  return best;
}

std::vector<Start> all_starts(const World& world) { return world.starts(world.machine().instance().initiators); }

std::vector<Start> starts_like(const World& world, const Moves& moves) {
  return nearest(all_starts(world), moves, [&](const Start& start) { return record(world, start); });
}

std::vector<Step> steps_like(const World& world, const State& state, const Move& move) {
  return nearest(world.steps(state), {move}, [&](const Step& step) { return Moves{record(world, state, step)}; });
}

template <class Candidate>
Candidate take(std::vector<Candidate>& candidates, std::uint32_t alternative) {
  return std::move(candidates[alternative < candidates.size() ? alternative : 0]);
}

// What stands in the way of a move that no step of this state matches.
std::string why_not(const World& world, const State& state, const Move& move) {
  const Move::Cause& wanted = move.cause;
  std::vector<std::string> offered;
  for (const Step& step : world.steps(state)) {
    Move other = record(world, state, step);
    other.cause.choices = wanted.choices;
    if (other.cause == wanted) {
      return wanted.choices.empty() ? "that step now makes a choice"
                                    : fmt::format("that step cannot choose {}", fmt::join(wanted.choices, ", "));
    }
    if (!step.event.is_fault() && (wanted.node == eval::nobody || other.cause.node == wanted.node) &&
        std::ranges::count(offered, other.text) == 0) {
      offered.push_back(other.text);
    }
  }
  for (system::ChannelId id = 0; id < state.channels.size() && !wanted.message.empty(); ++id) {
    if (world.channels()[id].from == wanted.from && world.channels()[id].to == wanted.node) {
      std::vector<std::string> held;
      for (const system::Transit& transit : state.channels[id]) {
        held.push_back(eval::show_message(world.machine(), transit.message));
      }
      if (std::ranges::count(held, wanted.message) == 0) {
        return held.empty() ? "that channel is empty" : fmt::format("that channel holds {}", fmt::join(held, ", "));
      }
      if (world.channels()[id].order == system::Order::fifo && held[0] != wanted.message) {
        return fmt::format("it waits behind {}", held[0]);
      }
    }
  }
  if (offered.empty()) {
    return wanted.node == eval::nobody ? "the state is final" : "that node has no step there";
  }
  return fmt::format("it is not enabled; what is: {}", fmt::join(offered, "; "));
}

// Extends the trace by as much of the recording as can happen, and says why not more.
std::string follow(Trace& trace, const Recording& recording) {
  const World& world = trace.stage->world;
  for (const Move& move : recording.steps) {
    const std::size_t done = trace.steps.size();
    if (done == 0 ? trace.start.failure() != nullptr : !trace.steps.back().arrives()) {
      return fmt::format("{} meets a run-time error", done == 0 ? "the start" : fmt::format("step {}", done));
    }
    std::vector<Step> steps = steps_like(world, trace.state(done), move);
    if (steps.empty() || steps[0].throttled) {
      return fmt::format("step {} ({}) cannot happen: {}", done + 1, move.text,
                         steps.empty() ? why_not(world, trace.state(done), move) : "a throttle holds it back");
    }
    trace.steps.push_back(take(steps, move.alternative));
  }
  trace.loop = recording.loop;
  return {};
}

// After an edit the claim may fail sooner than it did, or for another binding.
std::optional<verify::Evidence> other_failure(Trace trace, const search::Limits& limits) {
  const bool built_in = trace.claim == verify::runtime_claim;
  const lang::Demand demand =
      built_in ? lang::Demand::every_state : lang::traits_of(trace.stage->program->claims[trace.claim].kind).demand;
  const std::size_t cases = built_in ? 1 : eval::cases(trace.stage->machine, trace.claim).size();
  const bool on_prefixes = demand == lang::Demand::every_state || demand == lang::Demand::every_step;
  trace.witness = false;
  for (;; trace.steps.pop_back()) {
    for (trace.case_index = 0; trace.case_index < cases; ++trace.case_index) {
      limits.check();
      if (verify::Confirmation confirmation = verify::confirm(trace, limits); confirmation.shows) {
        return verify::Evidence{trace, std::move(confirmation)};
      }
    }
    if (!on_prefixes || trace.steps.empty()) {
      return {};
    }
  }
}

// No run shows that a state cannot be reached, so the instance is searched again.
void judge_unreachable(Replay& result, const search::Limits& limits) {
  Trace& trace = result.evidence.trace;
  verify::Referee referee(trace.stage->world, limits);
  const std::vector<eval::Case> cases = eval::cases(trace.stage->machine, trace.claim);
  result.obstacle.clear();
  try {
    const auto missed =
        std::ranges::find_if(cases, [&](const auto& one) { return !referee.reachable(*one.condition); });
    result.fails = missed != cases.end();
    trace.case_index = result.fails ? static_cast<std::uint32_t>(missed - cases.begin()) : trace.case_index;
    result.evidence.confirmation =
        result.fails ? verify::confirm(trace, limits) : verify::Confirmation{false, "some run now meets the condition"};
  } catch (const eval::Failure& failure) {
    throw lang::Error(failure.where, failure.message);
  }
}

void name_claim(Trace& trace, const Recording& recording) {
  if (recording.claim.empty() || recording.claim == verify::runtime_claim_name) {
    return;
  }
  const std::vector<lang::Claim>& claims = trace.stage->program->claims;
  const auto claim = std::ranges::find(claims, recording.claim, &lang::Claim::name);
  if (claim == claims.end()) {
    throw lang::Error({trace.stage->program->sources.front()},
                      fmt::format("the trace is about a claim '{}', and there is none of that name", recording.claim));
  }
  trace.claim = static_cast<std::uint32_t>(claim - claims.begin());
  const std::vector<eval::Case> cases = eval::cases(trace.stage->machine, trace.claim);
  const auto one = std::ranges::find(cases, recording.binding, &eval::Case::binding);
  trace.case_index = one == cases.end() ? 0 : static_cast<std::uint32_t>(one - cases.begin());
}

}  // namespace

Move record(const World& world, const State& state, const Step& step) {
  const system::Event& event = step.event;
  Move move{.cause = {.event = event.kind, .node = event.node, .crash = event.crash},
            .effect = {.position = event.position},
            .text = describe(world, step)};
  if (event.channel != system::no_channel) {
    move.cause.node = world.channels()[event.channel].to;
    move.cause.from = world.channels()[event.channel].from;
    move.cause.message = eval::show_message(world.machine(), event.message);
  }
  if (event.kind == EventKind::unprompted || event.kind == EventKind::timeout) {
    move.cause.action = world.machine().program().event_names[step.outcome.name];
  }
  if (event.runs_code()) {
    add_outcome(move, world.machine(), step.outcome, &state);
  }
  return move;
}

Moves record(const World& world, const Start& start) {
  Moves moves;
  for (NodeId node = 0; node < start.outcomes.size(); ++node) {
    Move& move = moves.emplace_back(Move{.cause = {.node = node}});
    if (!start.state.nodes.empty() && eval::Machine::crashed(start.state.nodes[node].local)) {
      move.cause.crash = start.state.nodes[node].restarting ? system::crash_restart : system::crash_stop;
    }
    add_outcome(move, world.machine(), start.outcomes[node], nullptr);
  }
  return moves;
}

Recording record(const Trace& trace) {
  const verify::Stage& stage = *trace.stage;
  Recording recording{.spec = stage.program->sources.front()->path,
                      .with_clock = stage.with_clock,
                      .instance = stage.machine.instance(),
                      .claim = verify::runtime_claim_name,
                      .witness = trace.witness,
                      .shortest = trace.shortest,
                      .start = record(stage.world, trace.start),
                      .loop = trace.loop};
  std::ranges::copy_if(stage.settings, std::back_inserter(recording.settings), [](const lang::Setting& line) {
    return std::ranges::count(Recording::setting_keys, line.key) > 0;
  });
  if (trace.claim != verify::runtime_claim) {
    recording.claim = stage.program->claims[trace.claim].name;
    recording.binding = eval::cases(stage.machine, trace.claim).at(trace.case_index).binding;
  }
  const std::vector<Start> starts = starts_like(stage.world, recording.start);
  recording.start_alternative =
      static_cast<std::uint32_t>(std::ranges::find(starts, trace.start.state, &Start::state) - starts.begin());
  for (std::size_t at = 0; at < trace.steps.size(); ++at) {
    Move& move = recording.steps.emplace_back(record(stage.world, trace.state(at), trace.steps[at]));
    const std::vector<Step> steps = steps_like(stage.world, trace.state(at), move);
    move.alternative =
        static_cast<std::uint32_t>(std::ranges::find(steps, trace.steps[at].next, &Step::next) - steps.begin());
  }
  return recording;
}

Replay replay(const Recording& recording, const search::Limits& limits) {
  Replay result;
  Trace& trace = result.evidence.trace;
  trace = {.stage = std::make_shared<verify::Stage>(std::make_shared<lang::Program>(lang::load(recording.spec)),
                                                    recording.settings, recording.instance, recording.with_clock),
           .claim = verify::runtime_claim,
           .witness = recording.witness,
           .shortest = recording.shortest};
  name_claim(trace, recording);
  if (std::vector<Start> starts = starts_like(trace.stage->world, recording.start); !starts.empty()) {
    trace.start = take(starts, recording.start_alternative);
    result.obstacle = follow(trace, recording);
  } else if (starts = all_starts(trace.stage->world); !starts.empty()) {
    trace.start = starts.front();
    result.obstacle = "the start cannot happen: the model no longer makes its choices";
  } else {
    throw lang::Error("the model has no initial state on the instance of this trace");
  }

  const bool of_reaching =
      trace.claim != verify::runtime_claim && trace.stage->program->claims[trace.claim].kind == ClaimKind::reachable;
  if (of_reaching && !trace.witness) {
    judge_unreachable(result, limits);
    return result;
  }
  result.evidence.confirmation = verify::confirm(trace, limits);
  result.fails = result.evidence.confirmation.shows && !trace.witness;
  if (result.fails || of_reaching) {
    return result;
  }
  if (std::optional<verify::Evidence> other = other_failure(trace, limits)) {
    result.evidence = std::move(*other);
    result.fails = true;
  }
  return result;
}

}  // namespace riffle::report
