// The sets of steps that a fair run does not put off for ever.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "storage/id.hpp"
#include "verify/explicit/state_space.hpp"

namespace riffle::verify {

// Numbers depend on the timing of threads, so they must not break ties.
using FairnessSet = storage::Id<struct FairnessSetTag>;

// A fairness set is enabled in a state if one of the state's edges serves it. A run must serve a weak fairness set
// again and again if it stays enabled, and a strong one if it is enabled again and again.
class FairnessSets {
 public:
  // A step that is cut is enabled, so a run that puts it off is unfair. That is no evidence, however: the run may only
  // be waiting for a step that the search would not take.
  enum class Cuts : std::uint8_t { oblige, excuse };

  FairnessSets(const StateSpace& space, Cuts cuts);

  [[nodiscard]] std::size_t size() const { return strong_.size(); }
  [[nodiscard]] bool strong(FairnessSet fairness_set) const { return strong_[fairness_set]; }
  [[nodiscard]] std::span<const FairnessSet> served_by(const Edge& edge) const {
    return (edge.label & ignored_) != 0 ? std::span<const FairnessSet>()
                                        : of_action_[edge.label >> system::label_shift];
  }

  // Whether a run may stay for ever in the state with these edges: each is a fault, or is lazy and under no fairness.
  [[nodiscard]] bool let_rest(std::span<const Edge> edges) const {
    return std::ranges::all_of(edges, [&](const Edge& edge) {
      return (edge.label & ignored_) != 0 || ((edge.label & system::label_lazy) != 0 && served_by(edge).empty());
    });
  }

 private:
  system::Label ignored_;
  std::vector<bool> strong_;
  std::vector<std::vector<FairnessSet>> of_action_;
};

}  // namespace riffle::verify
