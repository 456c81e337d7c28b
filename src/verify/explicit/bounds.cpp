#include "verify/explicit/bounds.hpp"

#include <algorithm>
#include <utility>

#include "search/components.hpp"
#include "verify/explicit/extremes.hpp"

namespace riffle::verify {
namespace {

using lang::ClaimKind;
using lang::Relation;
using search::all_edges;
using Memory = PathQuery::Memory;

std::int64_t add(std::int64_t a, std::int64_t b) { return b == unbounded ? unbounded : a + b; }

// Walks a shortest run that counts more than the limit, or never ends as it must.
void show_above(const Measure& measure, const Paths<1>& paths, std::int64_t limit, TraceBuilder& builder) {
  const search::Graph& graph = measure.space->graph();
  const auto costs = [&](const Edge& edge) { return measure.must_end || measure.weight(edge) > 0; };
  const auto ends = [&](StateId state) {
    const auto cut = [](const Edge& edge) { return edge.target == no_state; };
    return measure.closed(state) || graph.is_final(state) || std::ranges::any_of(graph.edges[state], cut);
  };
  const auto above = [&](Memory count) { return std::cmp_greater(count, limit); };
  const auto misses = [&](StateId state) { return measure.until && !measure.closed(state) && graph.is_final(state); };
  const auto if_promising = [&](StateId state, std::int64_t count, std::vector<Memory>& memories) {
    if (add(count, paths.worst(state, 0)) > limit) {
      memories.push_back(std::min(count, std::max<std::int64_t>(limit + 1, 0)));
    }
  };
  const Memory count =
      builder.begin({[&](StateId source, Memory before, const Edge& edge, std::vector<Memory>& after) {
                       if (!measure.closed(source)) {
                         if_promising(edge.target, static_cast<std::int64_t>(before) + measure.weight(edge), after);
                       }
                     },
                     [&](StateId state, Memory sum) {
                       return paths.on_costly_cycle(state, 0) || misses(state) ||
                              (above(sum) && (ends(state) || paths.on_cycle(state)));
                     }},
                    [&](std::size_t start) {
                      std::vector<Memory> memories;
                      if_promising(measure.space->explorer.initial()[start], measure.initial[start], memories);
                      return memories;
                    });
  if (!misses(builder.at()) && !(above(count) && ends(builder.at()))) {
    const bool unlimited = paths.on_costly_cycle(builder.at(), 0);
    builder.circle([&](StateId source, const Edge&) { return !measure.closed(source); },
                   [&](const Edge& edge) { return !unlimited || costs(edge); });
  }
}

// Walks a shortest run that counts less than the limit.
void show_below(const Measure& measure, const Paths<1>& paths, std::int64_t limit, TraceBuilder& builder) {
  const auto ends = [&](StateId state) {
    return measure.until ? measure.closed(state) : measure.space->graph().is_final(state);
  };
  const auto if_promising = [&](StateId state, std::int64_t count, std::vector<Memory>& memories) {
    if (add(count, paths.best(state, 0)) < limit) {
      memories.push_back(count);
    }
  };
  builder.begin({[&](StateId, Memory before, const Edge& edge, std::vector<Memory>& after) {
                   if_promising(edge.target, static_cast<std::int64_t>(before) + measure.weight(edge), after);
                 },
                 [&](StateId state, Memory) { return ends(state) || paths.on_free_cycle(state, 0); }},
                [&](std::size_t start) {
                  std::vector<Memory> memories;
                  if_promising(measure.space->explorer.initial()[start], measure.initial[start], memories);
                  return memories;
                });
  if (!ends(builder.at())) {
    builder.circle([&](StateId, const Edge& edge) { return measure.weight(edge) == 0; }, all_edges);
  }
}

// Whether a run is cut off while it is still being measured.
bool is_cut(const Measure& measure) {
  const search::Explorer& explorer = measure.space->explorer;
  if (!explorer.any_cut() || !measure.until) {
    return explorer.any_cut();
  }
  std::vector<bool> seen(explorer.graph().size());
  for (std::vector<StateId> pending = explorer.initial(); !pending.empty();) {
    const StateId state = pending.back();
    pending.pop_back();
    if (state == no_state) {
      return true;
    }
    if (!seen[state] && !measure.closed(state)) {
      seen[state] = true;
      std::ranges::transform(explorer.graph().edges[state], std::back_inserter(pending), &Edge::target);
    }
  }
  return false;
}

// Paths that are at hand are kept for the counterexample. Any other run finds them again, if it is ever asked for.
Finding judge(const Measure& measure, const ClaimCase& bound, Span span, std::shared_ptr<const Paths<1>> at_hand) {
  const lang::Claim& claim = measure.space->pass.program->claims[bound.claim];
  const std::int64_t limit = bound.what.limit;
  const BoundOutcome outcome(claim, bound.what, span);
  Finding finding{outcome.violated(), span};
  const auto show_with = [&](auto* show, std::int64_t passed) {
    finding.show = [=, kept = finding.violated ? std::move(at_hand) : nullptr](TraceBuilder& builder) {
      show(measure, *(kept ? kept : std::make_shared<const Paths<1>>(std::span(&measure, 1))), passed, builder);
    };
  };
  if (outcome.high || outcome.never_ends) {
    show_with(show_above, outcome.high ? limit : static_cast<std::int64_t>(most_exact));
  } else if (outcome.low) {
    show_with(show_below, limit);
  } else if (is_cut(measure)) {
    finding.doubt = run_is_cut;
  } else if (claim.relation == Relation::at_least && span.min != unbounded) {
    show_with(show_below, span.min + 1);
  } else if (span.max != unbounded) {
    show_with(show_above, span.max - 1);
  }
  return finding;
}

template <std::size_t N>
void conclude_together(std::span<const Measure> measures, std::span<const std::size_t> indices, Findings& findings) {
  const auto paths = std::make_shared<const Paths<N>>(measures);
  const StateSpace& space = *measures[0].space;
  std::shared_ptr<const Paths<1>> at_hand;
  if constexpr (N == 1) {
    at_hand = std::ranges::any_of(findings, &Finding::violated) ? nullptr : paths;  // so that one is kept at most
  }
  for (std::size_t lane = 0; lane < measures.size(); ++lane) {
    Span span;
    for (std::size_t start = 0; start < space.explorer.initial().size(); ++start) {
      if (const StateId state = space.explorer.initial()[start]; state != no_state) {
        const std::int64_t sent = measures[lane].initial[start];
        span.merge({add(sent, paths->best(state, lane)), add(sent, paths->worst(state, lane))});
      }
    }
    findings[indices[lane]] = judge(measures[lane], space.claim_cases[indices[lane]], span, at_hand);
  }
}

std::shared_ptr<const std::vector<bool>> states_with(StateSpace& space, const CanReach& can_reach,
                                                     const eval::Condition& until) {
  const auto conditions = std::make_shared<PredicateCache>(space.conditions({can_reach.question(until)}));
  auto states = std::make_shared<std::vector<bool>>(space.graph().size());
  search::for_each_state(space.graph().levels.all(),
                         [&](StateId state) { (*states)[state] = can_reach.ask(conditions, state)[0] == Truth::yes; });
  return states;
}

}  // namespace

// Time passing is no step of the algorithm, so a cycle of ticks alone does not count.
void conclude_termination(StateSpace& space, Findings& findings) {
  const auto is_step = [&space](const Edge& edge) { return space.action(edge).kind != system::EventKind::tick; };
  for (std::size_t index = 0; index < findings.size(); ++index) {
    if (space.claim_cases[index].kind == ClaimKind::terminates) {
      std::vector<bool> endless = search::on_cycles(space.graph(), space.limits, search::no_states, all_edges, is_step);
      if (!endless.empty()) {
        findings[index] = {.violated = true, .show = [endless = std::move(endless), is_step](TraceBuilder& builder) {
                             builder.reach([&](StateId state) { return endless[state]; });
                             builder.circle([&](StateId, const Edge& edge) { return endless[edge.target]; }, is_step);
                           }};
      }
    }
  }
}

void conclude_bounds(StateSpace& space, const CanReach& can_reach, Findings& findings) {
  constexpr std::size_t most_lanes = 8;
  std::vector<Measure> measures;
  std::vector<std::size_t> indices;
  const auto flush = [&] {
    if (measures.size() > 2) {
      conclude_together<most_lanes>(measures, indices, findings);
    } else if (measures.size() == 2) {
      conclude_together<2>(measures, indices, findings);
    } else if (measures.size() == 1) {
      conclude_together<1>(measures, indices, findings);
    }
    measures.clear();
    indices.clear();
  };
  for (std::size_t index = 0; index < findings.size(); ++index) {
    const ClaimCase& bound = space.claim_cases[index];
    if (!lang::is_bound(bound.kind)) {
      continue;
    }
    if (bound.what.condition) {
      const Measure measure(space, bound, states_with(space, can_reach, *bound.what.condition));
      conclude_together<1>({&measure, 1}, {&index, 1}, findings);
      continue;
    }
    measures.emplace_back(space, bound, nullptr);
    indices.push_back(index);
    if (measures.size() == most_lanes) {
      flush();
    }
  }
  flush();
}

}  // namespace riffle::verify
