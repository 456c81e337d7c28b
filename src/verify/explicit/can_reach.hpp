// What can still happen from each state of a graph: the answers to can(...), and the claims that rest on them.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "search/components.hpp"
#include "verify/explicit/finding.hpp"

namespace riffle::verify {

// Nothing is known of what lies beyond a cut. But a `stop` says that the run is of no more interest, so for can(...)
// every goal counts as reached there.
class CanReach {
 public:
  // How much of the graph counts: all, the part that is explored so far, or nothing, so that no answer is known.
  enum class Extent : std::uint8_t { whole, explored, nothing };

  // Covers the can(...) in every condition of the space's claim cases.
  CanReach(StateSpace& space, Extent extent);

  [[nodiscard]] Extent extent() const { return extent_; }
  [[nodiscard]] Question question(const eval::Condition& condition) const;

  // The answers to questions made by question(), for this member of the pool. Throws Unevaluable.
  std::span<const Truth> ask(const std::shared_ptr<PredicateCache>& conditions, StateId state,
                             unsigned member = 0) const;

  // Decides the `recoverable` claim cases, and those on states and final states that use can(...).
  void conclude(Findings& findings) const;

 private:
  using Table = std::shared_ptr<search::Array<search::Word>>;  // an Outlook for each state and goal

  [[nodiscard]] std::span<const Truth> answers(PredicateCache& conditions, StateId state, unsigned member) const;
  void add_goals(const eval::Formula& formula);
  void add_goals(const eval::Condition& condition);
  [[nodiscard]] Table outlooks(const std::vector<eval::Formula>& goals, bool for_can) const;
  void conclude_recoverable(Findings& findings) const;

  StateSpace* space_;
  Extent extent_;
  std::shared_ptr<search::Condensation> components_;  // made when first needed
  std::vector<eval::Formula> goals_;
  Table can_;
  std::vector<search::Word> unknown_;  // what every state has instead, if nothing counts
};

}  // namespace riffle::verify
