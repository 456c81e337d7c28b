// Claims about whole runs that need no fairness: termination, and bounds on messages and time.
#pragma once

#include "verify/explicit/can_reach.hpp"

namespace riffle::verify {

void conclude_termination(StateSpace& space, Findings& findings);

// The worst and best values are longest and shortest paths, with the measure as the weight of an edge. Throws
// Unevaluable.
void conclude_bounds(StateSpace& space, const CanReach& can_reach, Findings& findings);

}  // namespace riffle::verify
