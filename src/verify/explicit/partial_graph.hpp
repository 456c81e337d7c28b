// The violations that the explored part of a graph shows already: a state from which all that follows is explored and
// has no goal, and a loop among explored states.
#pragma once

#include <memory>

#include "verify/explicit/finding.hpp"
#include "verify/ltl/translation.hpp"

namespace riffle::verify {

// The search must have recorded its graph, and be between two levels. A shorter run may lie in the rest.
Findings violations_in_part(StateSpace& space, const std::shared_ptr<const Translation>& translation,
                            bool has_final_state);

}  // namespace riffle::verify
