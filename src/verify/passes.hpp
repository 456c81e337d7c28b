// Sorts the claims of a check into searches.
#pragma once

#include "verify/space.hpp"

namespace riffle::verify {

// Whether the claim is decided in the second pass, which adds a clock to the check's own timing.
bool needs_own_clock(const Plan& plan, std::uint32_t claim);

// Time bounds need a clock, which multiplies the states, so they get a search of their own, after the other.
std::vector<Pass> make_passes(const Plan& plan, const std::vector<std::uint32_t>& claims);

}  // namespace riffle::verify
