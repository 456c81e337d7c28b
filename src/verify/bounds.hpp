// Claims about whole runs that need no fairness: termination, and bounds on messages and time.
#pragma once

#include "verify/futures.hpp"

namespace riffle::verify {

void conclude_termination(Space& space, Findings& findings);

// The worst and best values are longest and shortest paths, with the measure as the weight of an edge. Throws
// Unevaluable.
void conclude_bounds(Space& space, const Futures& futures, Findings& findings);

}  // namespace riffle::verify
