// The claims of a check, in the shares that an engine takes at once.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "eval/claims.hpp"
#include "verify/plan/plan.hpp"

namespace riffle::verify {

// The claims of a check that one search can decide.
struct Pass {
  const Plan* plan = nullptr;
  std::shared_ptr<const lang::Program> program;  // the plan's, or a slice of it
  bool with_clock = false;
  std::vector<std::uint32_t> claims;

  [[nodiscard]] bool sliced() const { return program != plan->program; }
  [[nodiscard]] system::Environment environment() const {
    return with_clock ? system::with_clock(plan->environment) : plan->environment;
  }
};

// A claim for one binding of its `for`.
struct ClaimCase {
  std::uint32_t claim = 0;
  std::uint32_t case_index = 0;
  lang::ClaimKind kind = lang::ClaimKind::invariant;
  bool uses_can = false;
  eval::Case what;
};

// In the order of the pass's claims. Throws lang::Error.
std::vector<ClaimCase> claim_cases_of(const Pass& pass, const eval::Machine& machine);

// Whether the text of the model lets steps that take no time go on for ever, under a timing that this would stop.
bool time_may_stop(const Pass& pass);

// Whether the claim is decided in the second pass, which adds a clock to the check's own timing.
inline bool needs_own_clock(const Plan& plan, std::uint32_t claim) {
  return plan.program->claims[claim].kind == lang::ClaimKind::time_bound && !plan.environment.clocked;
}

}  // namespace riffle::verify
