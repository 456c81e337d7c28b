// Termination, and bounds on messages and time. The best run is a lightest path, by saturation with weights. So is the
// worst, with the weights negated, once it is known that no cycle has any.
#include <algorithm>

#include "verify/symbolic/analysis.hpp"
#include "verify/symbolic/potential.hpp"
#include "verify/symbolic/recurrence.hpp"

namespace riffle::verify::symbolic {
namespace {

using diagram::Weight;

// For a trace, a step weighs 1 beside what it counts, so that a walk never goes round. It takes fewer steps than this.
constexpr Weight counts_for = 1 << 14;

Weigh scaled(Weigh cost, Weight factor, Weight each = 0) {
  return [cost = std::move(cost), factor, each](const system::Action& action) {
    const std::int64_t weight = (std::int64_t{cost(action)} * factor) + each;
    return std::in_range<Weight>(weight) ? static_cast<Weight>(weight) : throw diagram::WeightOverflow{};
  };
}

}  // namespace

const std::vector<bool>& Analysis::recurrent() {
  if (!recurrent_) {
    recurrent_ = recurrent_events(*space_.steps, graph_.reachable);
  }
  return *recurrent_;
}

// Those of `kept` steps that have a `needed` one.
Analysis::Cycles Analysis::cycles(const Set& within, const EventTest& kept, const EventTest& needed) {
  const auto arcs_of = [&](const EventTest& test) {
    std::vector<bool> chosen = recurrent();
    for (std::size_t index = 0; index < chosen.size(); ++index) {
      chosen[index] = chosen[index] && kept(space_.events.all[index]) && test(space_.events.all[index]);
    }
    return ProductArcs{{0, 0, graph_.reachable, std::make_shared<Steps>(graph_, std::move(chosen))}};
  };
  Cycles found{arcs_of(any_event), {{arcs_of(needed), graph_.reachable}}, Positions(1)};
  const Steps& counting = *found.requirements[0].arcs[0].steps;
  if (!counting.empty()) {
    found.requirements.resize(counting.chosen() == found.arcs[0].steps->chosen() ? 0 : 1);
    found.core = fair_core(found.arcs, found.requirements, {within});
  }
  return found;
}

// Time passing is no step of the algorithm, so a cycle of ticks alone does not count.
Finding Analysis::of_termination() {
  const Cycles endless = cycles(graph_.reachable, any_event, [](const Event& one) { return one.turn != Turn::tick; });
  Finding finding;
  finding.violated = !is_empty(endless.core);
  finding.doubt = space_.any_cut() ? run_is_cut : "";
  if (finding.violated) {
    finding.show = [endless](Walk& walk) {
      walk.reach(endless.core[0]);
      walk.circle(endless.arcs, endless.requirements, endless.core);
    };
  }
  return finding;
}

Finding Analysis::of_bound(const ClaimCase& claim_case) {
  const lang::Claim& claim = space_.pass.program->claims[claim_case.claim];
  const eval::Case& bound = claim_case.what;
  const bool timed = claim.kind == lang::ClaimKind::time_bound;
  const bool must_end = timed || bound.condition;
  const Weigh cost = [&claim, &bound](const system::Action& action) {
    return static_cast<Weight>(action.cost(claim.kind, bound));
  };
  const auto costs = [&](const Event& event) { return cost(space_.events.action(event.action)) > 0; };

  // The measure runs in the `open` states, and ends in the `closed` ones.
  const Set& reachable = graph_.reachable;
  Set closed = bound.condition ? where(*bound.condition) : Set();
  const Set measured =
      closed.empty() ? reachable : space_.steps->forward(space_.initial, reachable - closed, reachable);
  const Set open = measured - closed;
  closed &= measured;
  const Set missed = bound.condition ? open & space_.final : Set();
  const Cycles costly = cycles(open, any_event, must_end ? EventTest(any_event) : costs);
  const Cycles free = must_end ? Cycles{.core = Positions(1)} : cycles(open, std::not_fn(costs), any_event);
  const Set ends = bound.condition ? closed : space_.final;
  const auto lightest = [&](Weight sign) {
    const Weigh weigh = scaled(cost, sign);
    if (const std::optional<Set> known = potential(space_, weigh)) {
      return *known & measured;
    }
    return Steps(graph_, any_event, weigh).forward(space_.starts.all(weigh) & space_.initial, open, measured);
  };
  Span span{.max = unbounded};
  if (const Set finish = ends | free.core[0]; !finish.empty()) {
    span.min = (lightest(1) & finish).least_weight().value();
  }
  if (missed.empty() && is_empty(costly.core)) {
    span.max = -lightest(-1).least_weight().value();
  }

  const auto show_extreme = [=](Set goal, Weight sign) {
    return [=, goal = std::move(goal)](Walk& walk) {
      walk.trace.shortest = false;
      walk.reach(walk.everywhere(), {goal | free.core[0]}, {open}, scaled(cost, sign * counts_for, 1),
                 scaled(cost, sign * counts_for));
      if (!walk.is_in(goal)) {
        walk.circle(free.arcs, free.requirements, free.core);
      }
    };
  };
  const auto show_endless = [=](Walk& walk) {
    walk.trace.shortest = false;
    walk.reach(walk.everywhere(), {missed | costly.core[0]}, {open});
    if (!walk.is_in(missed)) {
      walk.circle(costly.arcs, costly.requirements, costly.core);
    }
  };
  const BoundOutcome outcome(claim, bound, span);
  const bool cut = space_.start_is_cut || open.meets(space_.cutting);
  const bool from_below = outcome.violated() ? !outcome.high && !outcome.never_ends
                                             : claim.relation == lang::Relation::at_least && span.min != unbounded;
  Finding finding;
  finding.violated = outcome.violated();
  finding.span = span;
  if (!finding.violated && cut) {
    finding.doubt = run_is_cut;
  } else if (from_below) {
    finding.show = show_extreme(ends, 1);
  } else if (span.max != unbounded) {
    finding.show = show_extreme(ends | (open & space_.cutting), -1);
  } else if (finding.violated) {
    finding.show = show_endless;
  }
  return finding;
}

}  // namespace riffle::verify::symbolic
