// The conditions of claims and cutoffs, on one set of states.
#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "system/coverage.hpp"
#include "verify/symbolic/field_maps.hpp"

namespace riffle::verify::symbolic {

// All members throw NoSymbolicForm.
class Conditions {
 public:
  // What one kind of step makes of each value at a few levels.
  struct Rewrite {
    Level level = 0;
    std::vector<std::pair<Number, Number>> pairs;
  };

  struct Question {
    const eval::Condition& condition;
    bool truth = true;
    std::optional<Set> among;       // if not all states
    std::vector<Rewrite> rewrites;  // only the states that each covers count, and primes read what it makes of them
    bool all_primed = false;
    std::function<Set(const eval::Formula& goal)> can;
  };

  // Premises found true are added to the coverage, if there is one.
  Conditions(const FieldMaps& fields, diagram::Forest& forest, eval::SetEvaluator& evaluator, Set states,
             system::Coverage* coverage = nullptr);

  [[nodiscard]] const std::vector<std::vector<Number>>& values() const { return values_; }  // by level

  Set where(const Question& question);
  // The states of `among` in which all cutoffs of this kind have this value.
  Set where_all(lang::Cutoff::Kind kind, bool truth, Set among, const std::vector<Rewrite>& after = {});

 private:
  [[nodiscard]] eval::Column column(const Rewrite& rewrite) const;

  const FieldMaps& fields_;
  diagram::Forest& forest_;
  eval::SetEvaluator& evaluator_;
  Set states_;
  system::Coverage* coverage_;
  std::vector<std::vector<Number>> values_;
  std::uint64_t size_ = 0;
  std::deque<eval::Column> by_level_;
  eval::Columns columns_;
};

}  // namespace riffle::verify::symbolic
