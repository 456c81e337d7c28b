// The sets of steps that a fair run does not put off for ever.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "verify/space.hpp"

namespace riffle::verify {

// Numbers depend on the timing of threads, so they must not break ties.
using Duty = std::uint32_t;

// A duty is enabled in a state if one of the state's edges, even a cut one, serves it. A run must serve a weak duty
// again and again if it stays enabled, and a strong one if it is enabled again and again.
class Duties {
 public:
  explicit Duties(const Space& space);

  [[nodiscard]] std::size_t size() const { return strong_.size(); }
  [[nodiscard]] bool strong(Duty duty) const { return strong_[duty]; }
  [[nodiscard]] std::span<const Duty> served_by(const Edge& edge) const {
    return (edge.label & system::label_optional) != 0 ? std::span<const Duty>()
                                                      : of_action_[edge.label >> system::label_shift];
  }

 private:
  std::vector<bool> strong_;
  std::vector<std::vector<Duty>> of_action_;
};

// The fairness that the program's `ltl` claims assume, in a line.
std::string describe_fairness(const lang::Program& program);

}  // namespace riffle::verify
