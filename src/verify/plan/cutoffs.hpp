// The bounds that a user has put on a check, which stand beside each of its verdicts.
#pragma once

#include <set>
#include <string>

#include "verify/plan/plan.hpp"

namespace riffle::verify {

// A line of the spec that keeps the search from some states.
struct Restriction {
  std::string text;  // as written
  std::string name;  // such as "stop collision"
  friend auto operator<=>(const Restriction&, const Restriction&) = default;
};

// The cutoffs and throttles in force.
std::set<Restriction> describe_cutoffs(const Plan& plan);

}  // namespace riffle::verify
