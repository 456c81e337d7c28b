// Most algorithms send a number of messages that their nodes' local states give away. The count is then a sum over the
// levels, and needs no search.
#pragma once

#include <optional>

#include "verify/symbolic/space.hpp"

namespace riffle::verify::symbolic {

// Gives each reachable state the weight that all runs to it have, if a look at each node alone shows that they agree.
std::optional<Set> potential(Space& space, const Weigh& weigh);

}  // namespace riffle::verify::symbolic
