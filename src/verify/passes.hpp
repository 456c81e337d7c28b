// Sorts the claims of a check into searches.
#pragma once

#include "verify/space.hpp"

namespace riffle::verify {

// Time bounds need a clock, which multiplies the states, so they get a search of their own, after the other.
std::vector<Pass> make_passes(const Plan& plan, const std::vector<std::uint32_t>& claims);

}  // namespace riffle::verify
