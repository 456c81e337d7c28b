#include "verify/plan/pass.hpp"

#include <algorithm>

namespace riffle::verify {

using lang::Role;

std::vector<ClaimCase> claim_cases_of(const Pass& pass, const eval::Machine& machine) {
  std::vector<ClaimCase> claim_cases;
  for (const std::uint32_t claim : pass.claims) {
    const lang::Claim& stated = pass.program->claims[claim];
    for (std::uint32_t index = 0; eval::Case& what : eval::cases(machine, claim)) {
      claim_cases.push_back({claim, index++, stated.kind, stated.uses_can, std::move(what)});
    }
  }
  return claim_cases;
}

// With a delay, what was sent since the last tick does not hold up the next, so only urgent steps can. A search with a
// clock of its own is for time bounds, which any endless run violates.
bool time_may_stop(const Pass& pass) {
  const system::Environment& environment = pass.plan->environment;
  const auto has = [&](bool Role::* trait) { return std::ranges::any_of(pass.program->roles, trait); };
  const bool messages_wait = environment.clocked && environment.delay > 0;
  const bool may_spin =
      has(&Role::has_urgent_step) || (has(&Role::replies) && !messages_wait) || !consumes(environment.order);
  return may_spin && !pass.with_clock &&
         (has(&Role::has_round) || environment.clocked || (environment.instant && has(&Role::has_lazy_action)));
}

}  // namespace riffle::verify
