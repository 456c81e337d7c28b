// LTL claims under fairness. A claim is violated if the automaton of its negation accepts a fair run of the graph.
#pragma once

#include "verify/futures.hpp"

namespace riffle::verify {

// Decides the space's `ltl` obligations on its recorded graph. Throws Unevaluable, and lang::Error for a formula that
// is too large.
void conclude_liveness(Space& space, const Futures& futures, Findings& findings);

}  // namespace riffle::verify
