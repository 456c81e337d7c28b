#include "verify/space.hpp"

#include <algorithm>

#include "verify/time_locks.hpp"

namespace riffle::verify {

Space::Space(const Pass& pass, const eval::Instance& instance, search::Team& team, const search::Limits& limits)
    : pass(pass),
      team(team),
      limits(limits),
      machine(*pass.program, instance, pass.plan->parameters.on(instance)),
      world(machine, pass.with_clock ? system::with_clock(pass.plan->environment) : pass.plan->environment,
            [&limits] { limits.check(); }),
      coverage(*pass.program),
      tables(world, sort_obligations(), coverage, team.size()),
      explorer(tables, team, limits) {}

search::Search Space::new_search() {
  return {[this](const search::Search::AddState& add) {
    for (system::Starts& of_one_set : starts) {
      for (const system::Start& start : of_one_set) {
        for (const eval::Outcome& outcome : start.outcomes) {
          coverage.add(outcome.points);
        }
        add(tables.initial(start.state));
      }
    }
  }};
}

system::Watch Space::sort_obligations() {
  using Kind = lang::ClaimKind;
  const lang::Program& program = *pass.program;
  needs_graph = time_may_stop(pass);
  for (const std::uint32_t claim : pass.claims) {
    for (std::uint32_t index = 0; eval::Case & what : eval::cases(machine, claim)) {
      obligations.push_back(
          {claim, index++, program.claims[claim].kind, program.claims[claim].uses_can, std::move(what)});
    }
  }
  for (std::size_t index = 0; index < obligations.size(); ++index) {
    const Obligation& obligation = obligations[index];
    const Kind kind = obligation.kind;
    const lang::Demand demand = lang::traits_of(kind).demand;
    Checklist* list = nullptr;
    if (demand == lang::Demand::every_state || kind == Kind::reachable) {
      list = &on_states;
    } else if (demand == lang::Demand::final_states) {
      list = &on_finals;
    } else if (demand == lang::Demand::every_step) {
      list = &on_steps;
    }
    if (list == nullptr || obligation.uses_can || !obligation.what.condition) {
      needs_graph = true;
      graded_suffices = graded_suffices && kind == Kind::terminates;
    } else {
      list->questions.push_back({&*obligation.what.condition});
      list->obligations.push_back(index);
    }
  }
  cutoffs.reserve(program.cutoffs.size());
  for (std::uint32_t index = 0; index < program.cutoffs.size(); ++index) {
    if (program.cutoffs[index].kind == lang::Cutoff::Kind::initially) {
      continue;  // World::starts() applies it
    }
    Checklist& list = program.cutoffs[index].kind == lang::Cutoff::Kind::stop ? on_states : constraints;
    list.questions.push_back({&cutoffs.emplace_back(eval::cutoff_condition(machine, index))});
  }

  std::vector<Question> watched = on_states.questions;
  watched.insert(watched.end(), constraints.questions.begin(), constraints.questions.end());
  const bool channels = std::ranges::any_of(watched, [](const auto& q) { return eval::reads_channels(*q.condition); });
  return {[this, watched](eval::NodeId node, eval::Value local) { return observe_all(machine, watched, node, local); },
          channels};
}

}  // namespace riffle::verify
