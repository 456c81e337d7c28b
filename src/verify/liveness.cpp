#include "verify/liveness.hpp"

#include <algorithm>

namespace riffle::verify {

void conclude_liveness(Space& space, const Futures& /*futures*/, Findings& /*findings*/) {
  if (std::ranges::count(space.obligations, lang::ClaimKind::ltl, &Obligation::kind) > 0) {
    throw search::Stopped("this build cannot check ltl claims");
  }
}

std::string describe_fairness(const lang::Program& /*program*/) { return {}; }

}  // namespace riffle::verify
