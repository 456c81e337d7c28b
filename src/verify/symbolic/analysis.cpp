#include "verify/symbolic/analysis.hpp"

#include <algorithm>
#include <set>

namespace riffle::verify::symbolic {
namespace {

using lang::ClaimKind;
using system::EventKind;

// These can be decided state by state, while a search goes on.
bool is_monitored(const ClaimCase& claim_case) {
  return !claim_case.uses_can &&
         (lang::traits_of(claim_case.kind).demand != lang::Demand::none || claim_case.kind == ClaimKind::reachable);
}

}  // namespace

// A run-time error ends a breadth-first search at its depth, and a verdict must not depend on the engine. So only the
// violations that such a search meets by then count, and the error does not if it would have stopped sooner.
void Analysis::settle_error(InstanceResult& result, const SearchOptions& options) {
  const std::size_t when = space_.depth_of(space_.failing) + 1;
  std::set<std::uint32_t> open(space_.pass.claims.begin(), space_.pass.claims.end());
  for (std::size_t index = 0; index < findings_.size(); ++index) {
    const ClaimCase& claim_case = claim_cases_[index];
    if (claim_case.kind == ClaimKind::ltl) {
      throw NoSymbolicForm{"there is a run-time error, and an ltl claim"};
    }
    Finding& finding = findings_[index];
    if (finding.violated && claim_case.kind != ClaimKind::reachable) {
      const bool on_arrival = lang::traits_of(claim_case.kind).demand == lang::Demand::every_state;
      const std::size_t seen = space_.depth_of(finding.where) + (on_arrival ? 0 : 1);
      finding.violated = seen <= when;
      open.erase(seen < when ? claim_case.claim : runtime_claim);
    } else {
      finding.violated = false;
    }
  }
  result.failed = !open.empty() || space_.pass.claims.empty() || space_.pass.plan->expected_states;
  if (result.failed && options.counterexamples) {
    Walk walk(space_);
    walk.reach(space_.failing);
    walk.end_with([](const system::Step& step) { return !step.throttled && step.outcome.failure; });
    result.failure = std::move(walk.trace);
    result.failure->claim = runtime_claim;
  }
}

// Time stops in a state that cannot get, without a fault, to one where it passes or where the run is cut off. Naming
// the steps that are to blame takes the components of the graph.
void Analysis::require_time_to_pass() {
  const auto without = [&](const EventTest& test) {
    return graph_.explored() - graph_.turns.enabling([&](const Event& one) { return one.is_step() && test(one); });
  };
  Set passing = without([](const Event& event) { return !event.lazy && event.cause.kind != EventKind::round; });
  if (std::ranges::none_of(space_.pass.program->roles, &lang::Role::has_round)) {
    passing |= space_.pass.plan->environment.clocked
                   ? graph_.turns[Turn::tick]
                   : without([](const Event& event) { return event.cause.channel != system::no_channel; });
  }
  passing |= space_.stops() | space_.cut_off(&Event::is_step);
  if (Steps(graph_, &Event::is_step).backward(passing, graph_.reachable) != graph_.reachable) {
    throw NoSymbolicForm{"time stops in some state"};
  }
}

SearchStats Analysis::stats() const {
  SearchStats stats{.transitions = space_.transitions, .cut = space_.any_cut()};
  stats.engines = {EngineKind::symbolic};
  stats.set_states(graph_.reachable.count());
  stats.reachable_states = space_.fields.reference.environment().clocked ? "" : stats.exact_states();
  const std::vector<std::vector<Number>> values = space_.final.values(space_.forest.levels());
  for (Level level = 0; level < values.size(); ++level) {
    const ChannelId channel = space_.fields.order.places[level].channel;
    for (const Number value : channel == system::no_channel ? std::vector<Number>() : values[level]) {
      for (const system::Transit& transit : space_.fields.queue(channel, value)) {
        stats.unread.insert(eval::kind_of(transit.message));
      }
    }
  }
  return stats;
}

void Analysis::conclude(const Translation* translation, const SearchOptions& options, InstanceResult& result) {
  const bool traced = options.counterexamples || options.witnesses;
  for (std::size_t index = 0; index < findings_.size(); ++index) {
    const ClaimCase& claim_case = claim_cases_[index];
    const ClaimKind kind = claim_case.kind;
    if (!is_monitored(claim_case) && !space_.failing.empty()) {
      continue;
    }
    if (lang::traits_of(kind).demand != lang::Demand::none || kind == ClaimKind::reachable) {
      findings_[index] = of_states(claim_case);
    } else if (kind == ClaimKind::recoverable) {
      findings_[index] = of_recovery(claim_case);
    } else if (kind == ClaimKind::terminates) {
      findings_[index] = of_termination();
    } else if (lang::is_bound(kind)) {
      findings_[index] = of_bound(claim_case);
    } else if (kind != ClaimKind::ltl) {
      throw NoSymbolicForm{"it does not know this kind of claim"};
    }
  }
  if (!space_.failing.empty()) {
    settle_error(result, options);
  } else {
    if (translation != nullptr) {
      const auto states_with = [this](const eval::Condition& condition) { return where(condition); };
      conclude_liveness(space_, *translation, recurrent(), states_with, traced, findings_);
    }
    if (time_may_stop(space_.pass)) {
      require_time_to_pass();
    }
    result.exhaustive = true;
  }
  for (std::size_t index = 0; traced && index < findings_.size(); ++index) {
    const auto rivals = std::ranges::count(claim_cases_, claim_cases_[index].claim, &ClaimCase::claim);
    Finding& finding = findings_[index];
    finding.rank = finding.where.empty() || rivals == 1 ? finding.rank : space_.depth_of(finding.where);
  }
}

// The violations that were found before a limit stand, without their traces.
InstanceResult Analysis::run(const std::shared_ptr<const Translation>& translation, const SearchOptions& options) {
  InstanceResult result{.claims = std::vector<InstanceResult::OnClaim>(space_.pass.claims.size()), .stats = stats()};
  const auto trace = [&](std::uint32_t claim, const Finding& finding) {
    Walk walk(space_);
    finding.show ? finding.show(walk) : walk.begin_anywhere();
    walk.trace.claim = claim;
    return std::move(walk.trace);
  };
  const auto collect = [&](const SearchOptions& wanted) {
    collect_results(space_.pass, space_.fields.reference.machine().instance(), claim_cases_, findings_, wanted, result,
                    trace);
  };
  try {
    conclude(translation.get(), options, result);
    collect(options);
  } catch (const search::Stopped& limit) {
    if (!space_.failing.empty()) {
      throw;
    }
    result.stopped = result.exhaustive ? std::nullopt : std::optional(limit.what());
    collect({});
  }
  result.stats.reached = space_.coverage.all();
  return result;
}

}  // namespace riffle::verify::symbolic
