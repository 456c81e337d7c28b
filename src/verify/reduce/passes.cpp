#include "verify/reduce/passes.hpp"

#include "verify/reduce/soundness.hpp"

namespace riffle::verify {

std::vector<Pass> make_passes(const Plan& plan, const std::vector<std::uint32_t>& claims) {
  std::vector<Pass> passes{{&plan, plan.program, false}, {&plan, plan.program, true}};
  for (const std::uint32_t claim : claims) {
    passes[needs_own_clock(plan, claim) ? 1 : 0].claims.push_back(claim);
  }
  std::erase_if(passes, [](const Pass& pass) { return pass.claims.empty(); });
  for (Pass& pass : passes) {
    const bool for_coverage = &pass == &passes.front();
    if (auto slice = may_slice(plan) ? lang::slice(*plan.program, pass.claims, for_coverage) : std::nullopt) {
      pass.program = std::make_shared<const lang::Program>(std::move(*slice));
    }
  }
  return passes;
}

}  // namespace riffle::verify
