// The bounds that a user has put on a check, which stand beside each of its verdicts.
#pragma once

#include <set>
#include <string>

#include "verify/plan.hpp"

namespace riffle::verify {

// The cutoffs and throttles in force, as written.
std::set<std::string> describe_cutoffs(const Plan& plan);

}  // namespace riffle::verify
