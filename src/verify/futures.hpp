// What can still happen from each state of a graph: the answers to can(...), and the claims that rest on them.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "search/components.hpp"
#include "verify/finding.hpp"

namespace riffle::verify {

// A step that is cut might lead anywhere, so all goals count as possible before it.
class Futures {
 public:
  // Covers the can(...) in every condition of the space's obligations. Throws Unevaluable.
  explicit Futures(Space& space);

  [[nodiscard]] Question question(const eval::Condition& condition) const;

  // The answers to questions made by question(), for this member of the team. Throws Unevaluable.
  std::span<const Truth> ask(const std::shared_ptr<Conditions>& conditions, StateId state, unsigned member = 0) const;

  // Decides the `recoverable` obligations, and those on states and final states that use can(...).
  void conclude(Findings& findings) const;

 private:
  [[nodiscard]] std::span<const search::Word> can(StateId state) const { return {&(*can_)[state * words_], words_}; }
  void add_goals(const eval::Formula& formula);
  void add_goals(const eval::Condition& condition);
  [[nodiscard]] std::shared_ptr<search::Array<search::Word>> possible(const std::vector<eval::Formula>& goals) const;
  void conclude_recoverable(Findings& findings) const;

  Space* space_;
  std::shared_ptr<search::Condensation> components_;  // made when first needed
  std::vector<eval::Formula> goals_;
  std::size_t words_ = 0;
  std::shared_ptr<search::Array<search::Word>> can_;  // a bit for each state and goal
};

}  // namespace riffle::verify
