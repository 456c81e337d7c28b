// The sets of steps that a fair run does not put off for ever.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "verify/space.hpp"

namespace riffle::verify {

// Numbers depend on the timing of threads, so they must not break ties.
using Duty = std::uint32_t;

// A duty is enabled in a state if one of the state's edges serves it. A run must serve a weak duty again and again if
// it stays enabled, and a strong one if it is enabled again and again.
class Duties {
 public:
  // A step that is cut is enabled, so a run that puts it off is unfair. That is no evidence, however: the run may only
  // be waiting for a step that the search would not take.
  enum class Cuts : std::uint8_t { oblige, excuse };

  Duties(const Space& space, Cuts cuts);

  [[nodiscard]] std::size_t size() const { return strong_.size(); }
  [[nodiscard]] bool strong(Duty duty) const { return strong_[duty]; }
  [[nodiscard]] std::span<const Duty> served_by(const Edge& edge) const {
    return (edge.label & ignored_) != 0 ? std::span<const Duty>() : of_action_[edge.label >> system::label_shift];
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
  std::vector<std::vector<Duty>> of_action_;
};

// The fairness that the program's `ltl` claims assume, in a line.
std::string describe_fairness(const lang::Program& program);

}  // namespace riffle::verify
