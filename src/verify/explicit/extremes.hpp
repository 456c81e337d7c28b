// The longest and the shortest paths of a recorded graph, by what a bound counts on its edges.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <ranges>
#include <span>
#include <vector>

#include "search/components.hpp"
#include "verify/explicit/state_space.hpp"
#include "verify/results/result.hpp"

namespace riffle::verify {

// Floats, because every processor has a vector maximum for them and infinity saturates. They are exact up to 2^24.
inline constexpr float infinity = std::numeric_limits<float>::infinity();
inline constexpr float most_exact = 1U << 24U;

// One bound on one graph.
struct Measure {
  Measure(StateSpace& space, const ClaimCase& bound, std::shared_ptr<const std::vector<bool>> until)
      : space(&space),
        until(std::move(until)),
        must_end(bound.kind == lang::ClaimKind::time_bound || bound.what.condition),
        weights(space.rule_system.action_count()),
        initial(space.explorer.initial().size()) {
    for (std::uint32_t number = 1; number < weights.size(); ++number) {
      weights[number] = space.rule_system.action(number).cost(bound.kind, bound.what);
    }
    for (std::size_t set = 0, index = 0; set < space.starts.size(); ++set) {
      for (const system::Start& start : space.starts[set]) {
        for (eval::NodeId node = 0; const eval::Outcome& outcome : start.outcomes) {
          initial[index] +=
              outcome.sends.empty() ? 0 : system::Action::of_start(node, outcome).cost(bound.kind, bound.what);
          ++node;
        }
        ++index;
      }
    }
  }

  [[nodiscard]] std::int64_t weight(const Edge& edge) const { return weights[edge.label >> system::label_shift]; }
  [[nodiscard]] bool closed(StateId state) const { return until && (*until)[state]; }
  [[nodiscard]] std::vector<bool> on_free_cycles() const {
    return search::on_cycles(
        space->graph(), space->limits, [&](StateId state) { return closed(state); },
        [&](const Edge& edge) { return weight(edge) == 0; }, search::all_edges);
  }

  const StateSpace* space;
  std::shared_ptr<const std::vector<bool>> until;  // the states at which counting ends; null without a condition
  bool must_end;                                   // an endless run has no value, whatever it counts
  std::vector<std::int64_t> weights;               // of each action
  std::vector<std::int64_t> initial;               // of each start
};

// For each state, what is still to come at worst and at best, for up to N measures that end alike.
//
// Dynamic programming over the strongly connected components, sinks first: one pass over the edges for all measures.
// Inside a component the worst is infinite if a cycle costs anything, and the best takes Bellman and Ford's rounds.
template <std::size_t N>
class Paths {
 public:
  explicit Paths(std::span<const Measure> measures)
      : measures_(measures.begin(), measures.end()),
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
        *graph_, measures[0].space->limits, [&](StateId state) { return measures[0].closed(state); }, search::all_edges,
        [&](const auto& members, const auto& inside) {
          bool cyclic = false;
          for (const StateId member : members) {
            cyclic |= leave(member, inside);
          }
          if (cyclic) {
            go_round(members, inside);
          }
        },
        &measures[0].space->pool);
  }

  [[nodiscard]] std::int64_t worst(StateId state, std::size_t lane) const { return exact(values_[state][lane]); }
  [[nodiscard]] std::int64_t best(StateId state, std::size_t lane) const { return exact(-values_[state][N + lane]); }

  [[nodiscard]] bool on_cycle(StateId state) const { return contains(cyclic_, state); }
  [[nodiscard]] bool on_free_cycle(StateId state, std::size_t lane) const { return contains(free_[lane], state); }
  [[nodiscard]] bool on_costly_cycle(StateId state, std::size_t lane) const { return contains(costly_[lane], state); }

 private:
  using Lanes = std::array<float, 2 * N>;  // the worst values, then the best ones negated, so that both are maxima

  static bool contains(const std::vector<bool>& states, StateId state) { return !states.empty() && states[state]; }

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
    if (cyclic_.empty()) {
      cyclic_.resize(graph_->size());
      for (std::size_t lane = 0; lane < measures_.size(); ++lane) {
        costly_[lane].resize(graph_->size());
        free_[lane] = measures_[lane].must_end ? std::vector<bool>() : measures_[lane].on_free_cycles();
      }
    }
    for (std::size_t lane = 0; lane < measures_.size(); ++lane) {
      const Measure& measure = measures_[lane];
      const auto costs = [&](const Edge& edge) { return inside(edge) && measure.weight(edge) > 0; };
      const bool costly = measure.must_end || std::ranges::any_of(members, [&](StateId member) {
                            return std::ranges::any_of(graph_->edges[member], costs);
                          });
      float worst = costly ? infinity : 0;
      for (const StateId member : members) {
        worst = std::max(worst, values_[member][lane]);
      }
      for (const StateId member : members) {
        cyclic_[member] = true;
        costly_[lane][member] = costly;
        values_[member][lane] = worst;
        values_[member][N + lane] = on_free_cycle(member, lane) ? 0 : values_[member][N + lane];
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

  std::vector<Measure> measures_;
  const search::Graph* graph_;
  search::Array<Lanes> values_;
  std::vector<Lanes> weights_;

  // The states where a run can go round for ever, and those where it can at no cost or at some. All empty without one.
  std::vector<bool> cyclic_;
  std::array<std::vector<bool>, N> free_;
  std::array<std::vector<bool>, N> costly_;
};

}  // namespace riffle::verify
