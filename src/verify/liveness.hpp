// LTL claims under fairness.
#pragma once

#include <string>

#include "verify/futures.hpp"

namespace riffle::verify {

// Decides the space's `ltl` obligations on its recorded graph. Throws Unevaluable.
void conclude_liveness(Space& space, const Futures& futures, Findings& findings);

// The fairness that the program's `ltl` claims assume, in a line.
std::string describe_fairness(const lang::Program& program);

}  // namespace riffle::verify
