// Sorts the claims of a check into passes, and slices the model for each.
#pragma once

#include "verify/plan/pass.hpp"

namespace riffle::verify {

// Time bounds need a clock, which multiplies the states, so they get a search of their own, after the other.
std::vector<Pass> make_passes(const Plan& plan, const std::vector<std::uint32_t>& claims);

}  // namespace riffle::verify
