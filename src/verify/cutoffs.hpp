// The bounds that a user has put on a check, which stand beside each of its verdicts.
#pragma once

#include <set>

#include "verify/result.hpp"

namespace riffle::verify {

// The cutoffs and throttles in force.
std::set<Restriction> describe_cutoffs(const Plan& plan);

}  // namespace riffle::verify
