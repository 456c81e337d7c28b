#include "verify/sweep/migration.hpp"

#include <algorithm>

#include "verify/reduce/passes.hpp"
#include "verify/sweep/group_check.hpp"
#include "verify/sweep/shards.hpp"

namespace riffle::verify {

void migrate_from_format_1(const Plan& plan, SweepState& sweep_state, const search::Limits& limits) {
  if (sweep_state.family.empty()) {
    return;
  }
  SearchStats& stats = sweep_state.stats;
  std::vector<std::uint32_t> unproven;
  for (std::size_t i = 0; i < plan.claims.size(); ++i) {
    const lang::Claim& claim = plan.program->claims[plan.claims[i].claim];
    ClaimRecord& record = sweep_state.records[i];
    const bool of_states =
        lang::traits_of(claim.kind).demand != lang::Demand::none || claim.kind == lang::ClaimKind::reachable;
    if (stats.cut && (claim.uses_can || !of_states)) {
      record.doubt = {{}, "the stored result took runs that were cut off for evidence; run the check again"};
    } else if (!record.violation && !record.halt) {
      unproven.push_back(plan.claims[i].claim);
    }
  }
  search::ThreadPool pool(1);
  const instance::Family family = open_family(plan, [&] { limits.check(); });
  for (auto group = family.next(); group && !unproven.empty(); group = family.next()) {
    for (const Pass& pass : make_passes(plan, unproven)) {
      SearchStats seen = check_group(pass, *group, {.reduce = plan.request.reduce}, pool, limits).stats;
      limits.check();
      stats.merge({.reached = std::move(seen.reached), .exercise = std::move(seen.exercise)});
    }
    std::erase_if(unproven, [&](std::uint32_t claim) {
      return !why_vacuous(plan, claim, stats.exercise_of(claim), stats.reached, stats.cut);
    });
  }
}

}  // namespace riffle::verify
