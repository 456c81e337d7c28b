// Brings a stored sweep state of format 1 up to date.
#pragma once

#include "search/limits.hpp"
#include "verify/results/sweep_state.hpp"

namespace riffle::verify {

// It took a cut for evidence, and does not say whether its claims could have failed. This searches the
// family's first instances again, until that is known. Throws search::Stopped.
void migrate_from_format_1(const Plan& plan, SweepState& sweep_state, const search::Limits& limits);

}  // namespace riffle::verify
