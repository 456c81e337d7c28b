// The events that can lie on a cycle of the reachable states. For most algorithms that end there are none, which proves
// that they do without a look at the diagram.
#pragma once

#include <vector>

#include "search/limits.hpp"
#include "verify/symbolic/steps.hpp"

namespace riffle::verify::symbolic {

// Some of the chosen ones, and among them all that do. Both lists are by event.
std::vector<bool> recurrent_events(const Events& events, std::vector<bool> chosen, const search::Limits& limits);

}  // namespace riffle::verify::symbolic
