// Whether a claim that nothing violates could have failed at all. That is judged over a check's whole family.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "eval/claims.hpp"
#include "verify/plan/plan.hpp"

namespace riffle::verify {

// How near a claim came to being put to the test. The best case of the best instance counts, so these are ordered.
enum class Exercise : std::uint8_t {
  no_case,     // its `for` has no binding
  trivial,     // it is true whatever the model does
  no_subject,  // there is no final state, step or whole run for it to speak of
  tested,
};

inline Exercise exercise_of(const eval::Case& one, bool has_subject) {
  if (one.trivial) {
    return Exercise::trivial;
  }
  return has_subject ? Exercise::tested : Exercise::no_subject;
}

// The reason, with what to write instead. `reached` has the program's points, and `cut` says that a run was cut off.
std::optional<std::string> why_vacuous(const Plan& plan, std::uint32_t claim, Exercise exercise,
                                       const std::vector<bool>& reached, bool cut);

}  // namespace riffle::verify
