// The events that can lie on a cycle of the reachable states. For most algorithms that end there are none, which proves
// that they do without a look at the diagram.
#pragma once

#include <vector>

#include "verify/symbolic/steps.hpp"

namespace riffle::verify::symbolic {

// By event: some of these steps, and among them all that lie on one of their cycles within the set.
std::vector<bool> recurrent_events(const Steps& steps, const Set& within);

}  // namespace riffle::verify::symbolic
