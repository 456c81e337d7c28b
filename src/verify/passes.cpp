#include "verify/passes.hpp"

namespace riffle::verify {
namespace {

// On a persistent network, messages that differ only in a dropped field become one. Faults, throttles and ages can
// tell.
bool merging_shows(const system::Environment& environment, bool timed) {
  return environment.order == system::Order::persistent &&
         (environment.faulty() || !environment.throttles.empty() || environment.clocked || timed);
}

}  // namespace

bool needs_own_clock(const Plan& plan, std::uint32_t claim) {
  return plan.program->claims[claim].kind == lang::ClaimKind::time_bound && !plan.environment.clocked;
}

std::vector<Pass> make_passes(const Plan& plan, const std::vector<std::uint32_t>& claims) {
  std::vector<Pass> passes{{&plan, plan.program, false}, {&plan, plan.program, true}};
  for (const std::uint32_t claim : claims) {
    passes[needs_own_clock(plan, claim) ? 1 : 0].claims.push_back(claim);
  }
  std::erase_if(passes, [](const Pass& pass) { return pass.claims.empty(); });
  for (Pass& pass : passes) {
    const bool for_coverage = &pass == &passes.front();
    const bool may_slice = plan.request.reduce && !merging_shows(plan.environment, pass.with_clock);
    if (auto slice = may_slice ? lang::slice(*plan.program, pass.claims, for_coverage) : std::nullopt) {
      pass.program = std::make_shared<const lang::Program>(std::move(*slice));
    }
  }
  return passes;
}

}  // namespace riffle::verify
