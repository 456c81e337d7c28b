#include "verify/explicit/partial_graph.hpp"

#include <algorithm>

#include "verify/explicit/bounds.hpp"
#include "verify/explicit/ltl/liveness.hpp"

namespace riffle::verify {

// The analyses take a state that is not explored for one that is cut off, and a violation inside the cuts is one.
Findings violations_in_part(StateSpace& space, const std::shared_ptr<const Translation>& translation,
                            bool has_final_state) {
  space.explorer.link_graph();
  Findings findings(space.claim_cases.size());
  const auto fails_without_a_cycle = [&](const ClaimCase& one) {
    return one.uses_can || one.kind == lang::ClaimKind::recoverable ||
           (has_final_state && one.kind == lang::ClaimKind::ltl);
  };
  if (space.graph().layered && std::ranges::none_of(space.claim_cases, fails_without_a_cycle)) {
    return findings;
  }
  const std::vector<bool> reached = space.coverage.all();
  try {
    const CanReach can_reach(space, CanReach::Extent::explored);
    can_reach.conclude(findings);
    conclude_termination(space, findings);
    conclude_liveness(space, can_reach, translation, findings);
  } catch (const Unevaluable&) {  // the whole graph will show that error
    findings.assign(findings.size(), {});
  }
  space.coverage.restore(reached);
  for (std::size_t index = 0; index < findings.size(); ++index) {
    Finding& finding = findings[index];
    if (!finding.violated || space.claim_cases[index].kind == lang::ClaimKind::reachable) {
      finding = {};
      continue;
    }
    finding.show = [show = std::move(finding.show)](TraceBuilder& builder) {
      builder.trace.shortest = false;
      builder.trace.is_costly = true;
      show(builder);
    };
  }
  return findings;
}

}  // namespace riffle::verify
