#include "verify/bounds.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <ranges>

#include "search/components.hpp"

namespace riffle::verify {
namespace {

using lang::ClaimKind;
using lang::Relation;
using search::all_edges;
using Memory = Quest::Memory;

// Floats, because every processor has a vector maximum for them and infinity saturates. They are exact up to 2^24.
constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float most_exact = 1U << 24U;

bool contains(const std::vector<bool>& states, StateId state) { return !states.empty() && states[state]; }

// One bound on one graph.
struct Measure {
  Measure(const Space& space, const Obligation& bound, std::shared_ptr<const std::vector<bool>> until)
      : space(&space),
        until(std::move(until)),
        must_end(bound.kind == ClaimKind::time_bound || bound.what.condition),
        weights(space.tables.action_count()),
        initial(space.starts.size()) {
    const bool timed = bound.kind == ClaimKind::time_bound;
    for (std::uint32_t number = 1; number < weights.size(); ++number) {
      const system::Action& action = space.tables.action(number);
      weights[number] = timed ? static_cast<int>(action.kind == system::EventKind::tick) : action.messages(bound.what);
    }
    for (std::size_t start = 0; !timed && start < initial.size(); ++start) {
      for (eval::NodeId node = 0; const eval::Outcome& outcome : space.starts[start].outcomes) {
        initial[start] += outcome.sends.empty() ? 0 : system::Action({.node = node}, outcome).messages(bound.what);
        ++node;
      }
    }
  }

  [[nodiscard]] std::int64_t weight(const Edge& edge) const { return weights[edge.label >> system::label_shift]; }
  [[nodiscard]] bool closed(StateId state) const { return until && (*until)[state]; }
  [[nodiscard]] std::vector<bool> on_cycles(const auto& keep, const auto& counts) const {
    return search::on_cycles(space->graph(), space->limits, [&](StateId state) { return closed(state); }, keep, counts);
  }
  [[nodiscard]] std::vector<bool> on_free_cycles() const {
    return on_cycles([&](const Edge& edge) { return weight(edge) == 0; }, all_edges);
  }

  const Space* space;
  std::shared_ptr<const std::vector<bool>> until;  // the states at which counting ends; null without a condition
  bool must_end;                                   // an endless run has no value, whatever it counts
  std::vector<std::int64_t> weights;               // of each action
  std::vector<std::int64_t> initial;               // of each start
};

// For each state, what is still to come at worst and at best, for up to N measures that end alike.
template <std::size_t N>
class Paths {
 public:
  explicit Paths(std::span<const Measure> measures)
      : measures_(measures),
        graph_(&measures[0].space->graph()),
        values_(graph_->size(), measures[0].space->limits),
        weights_(measures[0].weights.size()) {
    for (std::size_t lane = 0; lane < measures.size(); ++lane) {
      for (std::size_t action = 0; action < weights_.size(); ++action) {
        weights_[action][lane] = static_cast<float>(measures[lane].weights[action]);
        weights_[action][N + lane] = -weights_[action][lane];
      }
    }
    search::for_each_component(
        *graph_, measures[0].space->limits, [&](StateId state) { return measures[0].closed(state); }, all_edges,
        [&](const auto& members, const auto& inside) {
          bool cyclic = false;
          for (const StateId member : members) {
            cyclic |= leave(member, inside);
          }
          if (cyclic) {
            go_round(members, inside);
          }
        },
        &measures[0].space->team);
  }

  [[nodiscard]] std::int64_t worst(StateId state, std::size_t lane) const { return exact(values_[state][lane]); }
  [[nodiscard]] std::int64_t best(StateId state, std::size_t lane) const { return exact(-values_[state][N + lane]); }

 private:
  using Lanes = std::array<float, 2 * N>;  // the worst values, then the best ones negated, so that both are maxima

  static std::int64_t exact(float value) {
    if (value >= most_exact && value != infinity) {
      throw search::Stopped("a bound's measure is above 16,777,215");
    }
    return value == infinity ? unbounded : static_cast<std::int64_t>(value);
  }

  // The state's values by the edges that leave its component. Returns whether it has one that does not.
  bool leave(StateId state, const auto& inside) {
    Lanes lanes{};
    bool cyclic = false;
    if (!measures_[0].closed(state)) {
      std::fill_n(lanes.begin() + N, N, -infinity);
      system::Label final = system::label_optional;
      for (const Edge& edge : graph_->edges[state]) {
        final &= edge.label;
        if (inside(edge)) {
          cyclic = true;
        } else if (edge.target != no_state) {
          const Lanes& after = values_[edge.target];
          const Lanes& weight = weights_[edge.label >> system::label_shift];
          for (std::size_t i = 0; i < 2 * N; ++i) {
            lanes[i] = std::max(lanes[i], after[i] + weight[i]);
          }
        }
      }
      if (final != 0 && measures_[0].until) {
        std::fill_n(lanes.begin(), N, infinity);
      } else if (final != 0) {
        std::fill_n(lanes.begin() + N, N, 0);
      }
    }
    values_[state] = lanes;
    return cyclic;
  }

  void go_round(std::span<const StateId> members, const auto& inside) {
    for (std::size_t lane = 0; lane < measures_.size(); ++lane) {
      const Measure& measure = measures_[lane];
      if (free_.size() == lane) {
        free_.push_back(measure.must_end ? std::vector<bool>() : measure.on_free_cycles());
      }
      float worst = measure.must_end ? infinity : 0;
      for (const StateId member : members) {
        const auto costs = [&](const Edge& edge) { return inside(edge) && measure.weight(edge) > 0; };
        worst = std::ranges::any_of(graph_->edges[member], costs) ? infinity : std::max(worst, values_[member][lane]);
      }
      for (const StateId member : members) {
        values_[member][lane] = worst;
        values_[member][N + lane] = contains(free_[lane], member) ? 0 : values_[member][N + lane];
      }
      while (shorten(members, N + lane, inside)) {
        measure.space->limits.check();
      }
    }
  }

  // One round of Bellman and Ford's algorithm.
  bool shorten(std::span<const StateId> members, std::size_t i, const auto& inside) {
    bool changed = false;
    for (const StateId member : std::views::reverse(members)) {
      float& best = values_[member][i];
      for (const Edge& edge : graph_->edges[member]) {
        if (inside(edge) && values_[edge.target][i] + weights_[edge.label >> system::label_shift][i] > best) {
          best = values_[edge.target][i] + weights_[edge.label >> system::label_shift][i];
          changed = true;
        }
      }
    }
    return changed;
  }

  std::span<const Measure> measures_;
  const search::Graph* graph_;
  search::Array<Lanes> values_;
  std::vector<Lanes> weights_;
  std::vector<std::vector<bool>> free_;  // for each lane, the states where a run can go on for ever at no cost
};

std::int64_t add(std::int64_t a, std::int64_t b) { return b == unbounded ? unbounded : a + b; }

// Walks a shortest run that counts more than the limit, or never ends as it must.
void show_above(const Measure& measure, std::int64_t limit, Walker& walker) {
  const search::Graph& graph = measure.space->graph();
  const Paths<1> paths({&measure, 1});
  const auto costs = [&](const Edge& edge) { return measure.must_end || measure.weight(edge) > 0; };
  const std::vector<bool> endless = measure.on_cycles(all_edges, costs);
  const std::vector<bool> cyclic = measure.on_cycles(all_edges, all_edges);
  const auto ends = [&](StateId state) {
    const auto cut = [](const Edge& edge) { return edge.target == no_state; };
    return measure.closed(state) || graph.is_final(state) || std::ranges::any_of(graph.edges[state], cut);
  };
  const auto above = [&](Memory count) { return static_cast<std::int64_t>(count) > limit; };
  const auto misses = [&](StateId state) { return measure.until && !measure.closed(state) && graph.is_final(state); };
  const auto if_promising = [&](StateId state, std::int64_t count, std::vector<Memory>& memories) {
    if (add(count, paths.worst(state, 0)) > limit) {
      memories.push_back(std::min(count, std::max<std::int64_t>(limit + 1, 0)));
    }
  };
  const Memory count = walker.begin(
      {[&](StateId source, Memory before, const Edge& edge, std::vector<Memory>& after) {
         if (!measure.closed(source)) {
           if_promising(edge.target, static_cast<std::int64_t>(before) + measure.weight(edge), after);
         }
       },
       [&](StateId state, Memory sum) {
         return contains(endless, state) || misses(state) || (above(sum) && (ends(state) || contains(cyclic, state)));
       }},
      [&](std::size_t start) {
        std::vector<Memory> memories;
        if_promising(measure.space->explorer.initial()[start], measure.initial[start], memories);
        return memories;
      });
  if (!misses(walker.at()) && !(above(count) && ends(walker.at()))) {
    const bool unlimited = contains(endless, walker.at());
    walker.circle([&](StateId source, const Edge&) { return !measure.closed(source); },
                  [&](const Edge& edge) { return !unlimited || costs(edge); });
  }
}

// Walks a shortest run that counts less than the limit.
void show_below(const Measure& measure, std::int64_t limit, Walker& walker) {
  const Paths<1> paths({&measure, 1});
  const std::vector<bool> free = measure.must_end ? std::vector<bool>() : measure.on_free_cycles();
  const auto ends = [&](StateId state) {
    return measure.until ? measure.closed(state) : measure.space->graph().is_final(state);
  };
  const auto if_promising = [&](StateId state, std::int64_t count, std::vector<Memory>& memories) {
    if (add(count, paths.best(state, 0)) < limit) {
      memories.push_back(count);
    }
  };
  walker.begin({[&](StateId, Memory before, const Edge& edge, std::vector<Memory>& after) {
                  if_promising(edge.target, static_cast<std::int64_t>(before) + measure.weight(edge), after);
                },
                [&](StateId state, Memory) { return ends(state) || contains(free, state); }},
               [&](std::size_t start) {
                 std::vector<Memory> memories;
                 if_promising(measure.space->explorer.initial()[start], measure.initial[start], memories);
                 return memories;
               });
  if (!ends(walker.at())) {
    walker.circle([&](StateId, const Edge& edge) { return measure.weight(edge) == 0; }, all_edges);
  }
}

Finding judge(const Measure& measure, const Obligation& bound, Span span) {
  const Relation relation = measure.space->pass.program->claims[bound.claim].relation;
  const std::int64_t limit = bound.what.limit;
  const bool never_ends = measure.must_end && span.max == unbounded;
  const bool high = relation != Relation::at_least && span.max > limit;
  const bool low = relation != Relation::at_most && span.min < limit;
  Finding finding{never_ends || high || low, span};
  if (high || never_ends) {
    finding.show = [=](Walker& walker) {
      show_above(measure, high ? limit : static_cast<std::int64_t>(most_exact), walker);
    };
  } else if (low) {
    finding.show = [=](Walker& walker) { show_below(measure, limit, walker); };
  } else if (span.max != unbounded) {
    finding.show = [=](Walker& walker) { show_above(measure, span.max - 1, walker); };
  }
  return finding;
}

template <std::size_t N>
void conclude_together(std::span<const Measure> measures, std::span<const std::size_t> indices, Findings& findings) {
  const Paths<N> paths(measures);
  const Space& space = *measures[0].space;
  for (std::size_t lane = 0; lane < measures.size(); ++lane) {
    Span span;
    for (std::size_t start = 0; start < space.starts.size(); ++start) {
      if (const StateId state = space.explorer.initial()[start]; state != no_state) {
        const std::int64_t sent = measures[lane].initial[start];
        span.merge({add(sent, paths.best(state, lane)), add(sent, paths.worst(state, lane))});
      }
    }
    findings[indices[lane]] = judge(measures[lane], space.obligations[indices[lane]], span);
  }
}

std::shared_ptr<const std::vector<bool>> states_with(Space& space, const Futures& futures,
                                                     const eval::Condition& until) {
  const auto conditions = std::make_shared<Conditions>(space.conditions({futures.question(until)}));
  auto states = std::make_shared<std::vector<bool>>(space.graph().size());
  search::for_each_state(space.graph().levels.all(),
                         [&](StateId state) { (*states)[state] = futures.ask(conditions, state)[0] == Truth::yes; });
  return states;
}

}  // namespace

// Time passing is no step of the algorithm, so a cycle of ticks alone does not count.
void conclude_termination(Space& space, Findings& findings) {
  const auto is_step = [&space](const Edge& edge) { return space.action(edge).kind != system::EventKind::tick; };
  for (std::size_t index = 0; index < findings.size(); ++index) {
    if (space.obligations[index].kind == ClaimKind::terminates) {
      std::vector<bool> endless = search::on_cycles(space.graph(), space.limits, search::no_states, all_edges, is_step);
      if (!endless.empty()) {
        findings[index] = {.violated = true, .show = [endless = std::move(endless), is_step](Walker& walker) {
                             walker.reach([&](StateId state) { return endless[state]; });
                             walker.circle([&](StateId, const Edge& edge) { return endless[edge.target]; }, is_step);
                           }};
      }
    }
  }
}

void conclude_bounds(Space& space, const Futures& futures, Findings& findings) {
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
    const Obligation& bound = space.obligations[index];
    if (bound.kind != ClaimKind::message_bound && bound.kind != ClaimKind::time_bound) {
      continue;
    }
    if (bound.what.condition) {
      const Measure measure(space, bound, states_with(space, futures, *bound.what.condition));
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
