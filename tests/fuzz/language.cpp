// A model, then a line "---" and a spec. What compiles takes a few steps, with and without slicing.
#include <cstdlib>
#include <vector>

#include "eval/explain.hpp"
#include "fuzz.hpp"
#include "instance/family.hpp"

namespace riffle::fuzz {
namespace {

using namespace eval;

constexpr int steps = 8;
constexpr std::size_t few = 4;

void ask(const Machine& machine, const Condition& condition, const Snapshot& now, const Snapshot& next) {
  const std::vector<Truth> can(goals(machine, condition).size(), Truth::yes);
  const Situation situation{&now, &next, &can};
  const auto answer = [&](const Snapshot& state) {
    try {
      return test(machine, condition, {&state, &next, &can}) ? 1 : 0;
    } catch (const Failure&) {
      return -1;
    }
  };
  readings(machine, condition, situation);
  bool alike = !reads_channels(condition);
  for (NodeId node = 0; node < now.locals.size(); ++node) {
    alike &=
        observe(machine, condition, node, now.locals[node]) == observe(machine, condition, node, next.locals[node]);
  }
  if (alike && answer(now) != answer(next)) std::abort();  // an observation missed something
}

void ask(const Machine& machine, const Formula& formula, const Snapshot& now, const Snapshot& next) {
  if (formula.op == Formula::Op::condition) ask(machine, formula.condition, now, next);
  for (std::size_t i = 0; i < formula.operands.size() && i < few; ++i) ask(machine, formula.operands[i], now, next);
}

// Takes one of the outcomes, if it does not fail.
bool take(const std::vector<Outcome>& outcomes, std::size_t pick, NodeId node, Snapshot& state) {
  if (outcomes.empty() || outcomes[pick % outcomes.size()].failure) return false;
  const Outcome& outcome = outcomes[pick % outcomes.size()];
  state.locals[node] = outcome.local;
  state.in_flight.append_range(outcome.sends);
  return true;
}

Snapshot advance(const Machine& machine, const Snapshot& state, std::size_t pick) {
  Snapshot next = state;
  auto node = static_cast<NodeId>(pick % state.locals.size());
  std::vector<Outcome> outcomes;
  if (pick % 2 == 1 && !state.in_flight.empty()) {
    const Parcel& parcel = state.in_flight.front();
    node = parcel.to;
    show_message(machine, parcel.message);
    machine.step(node, state.locals[node], {Trigger::Kind::receive, parcel.from, parcel.message}, state, outcomes);
    next.in_flight.erase(next.in_flight.begin());
  } else {
    const Value local = state.locals[node];
    machine.step(node, machine.begin_round(node, local, state).value_or(local), {}, state, outcomes);
    machine.step(node, local, {Trigger::Kind::timeout}, state, outcomes);
    machine.step(node, Machine::crash(local), {Trigger::Kind::restart}, state, outcomes);
  }
  take(outcomes, pick / 2, node, next);
  view(machine, node, next);
  return next;
}

void walk(const lang::Program& program, const Instance& instance, const std::vector<Value>& parameters) {
  const Machine machine(program, instance, parameters, true);
  Snapshot state{std::vector<Value>(instance.size())};
  for (NodeId node = 0; node < instance.size(); ++node) {
    if (!take(machine.start(node, true), node, node, state)) return;
  }
  may_start(machine, state);
  std::vector<Case> all;
  for (std::uint32_t claim = 0; claim < program.claims.size(); ++claim) {
    for (Case& one : cases(machine, claim)) {
      if (all.size() <= claim) all.push_back(std::move(one));
    }
  }
  for (std::size_t step = 0; step < steps; ++step) {
    Snapshot next = advance(machine, state, step);
    for (const Case& one : all) {
      if (one.condition) ask(machine, *one.condition, state, next);
      ask(machine, one.formula, state, next);
    }
    state = std::move(next);
  }
}

}  // namespace

void feed_language(const std::string& input) {
  if (input.contains("import")) return;  // it could name any file
  const std::string text = lang::read_source(save("input.rfl", input))->text;
  const std::size_t cut = text.find("\n---\n");
  const lang::Program program =
      lang::compile(text.substr(0, cut), cut == std::string::npos ? "" : text.substr(cut + 5));
  const std::vector<Value> parameters = parameter_values(program, {});

  instance::Request request{.fixed_size = fixed_size(program, parameters)};
  if (request.fixed_size > 2 * few) return;
  if (program.needs_agents) {
    request.routes = {"routes", "2 on 2x2 length 2 open"};
  } else if (!request.fixed_size) {
    request.topology = {"topology", program.needs_tree ? "path(3)" : "ring(3)"};
  }
  const Instance first = instance::open_family(program, request).next()->instance;
  walk(program, first, parameters);
  if (const auto sliced = lang::slice(program, {})) {
    lang::Program bare = *sliced;
    bare.claims.clear();
    walk(bare, first, parameters);
  }
}

}  // namespace riffle::fuzz
