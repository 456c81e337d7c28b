// LTL claims under fairness. A claim is violated if the automaton of its negation accepts a fair run of the graph.
#pragma once

#include <memory>

#include "verify/explicit/can_reach.hpp"
#include "verify/ltl/translation.hpp"

namespace riffle::verify {

// Finds the runs of up to `depth` steps that violate a claim whatever follows, in a graph that is explored that far.
// Throws Unevaluable.
void find_bad_prefixes(StateSpace& space, const std::shared_ptr<const Translation>& translation, std::size_t depth,
                       Findings& findings);

// On the graph as far as `can_reach` has it. In a part, only violations count. Throws Unevaluable.
void conclude_liveness(StateSpace& space, const CanReach& can_reach,
                       const std::shared_ptr<const Translation>& translation, Findings& findings);

}  // namespace riffle::verify
