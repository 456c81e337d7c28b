#include "verify/migration.hpp"

#include <algorithm>

#include "verify/ledger.hpp"
#include "verify/passes.hpp"
#include "verify/pieces.hpp"
#include "verify/tally.hpp"

namespace riffle::verify {

using lang::Setting;

std::vector<Setting> instances_of_format_1(const lang::Program& program, std::vector<Setting> settings) {
  for (const Setting& unsaid : {Setting{"initiators", "all"}, Setting{"ids", "index"}}) {
    if (std::ranges::count(settings, unsaid.key, &Setting::key) == 0) {
      settings.push_back(unsaid);
    }
  }
  const bool as_numbers =
      std::ranges::any_of(program.claims, [](const auto& claim) { return claim.ids_as_numbers.has_value(); });
  for (Setting& setting : settings) {
    if (setting.key == "ids" && setting.value == "any" && as_numbers) {
      setting.value = "any from 0";
    }
  }
  return settings;
}

std::vector<Setting> environment_of_format_1(std::vector<Setting> settings) {
  if (std::ranges::count(settings, "network", &Setting::key) > 0) {
    settings.insert(settings.begin(), {"network", "loss=0,duplication=0,crashes=0,restarts=0"});
  }
  settings.push_back({"network", "write_ahead"});
  settings.push_back({"timeouts", "perfect"});
  return settings;
}

void migrate_from_format_1(const Plan& plan, Ledger& ledger, const search::Limits& limits) {
  if (ledger.family.empty()) {
    return;
  }
  Survey& survey = ledger.survey;
  std::vector<std::uint32_t> unproven;
  for (std::size_t i = 0; i < plan.claims.size(); ++i) {
    const lang::Claim& claim = plan.program->claims[plan.claims[i].claim];
    Account& account = ledger.accounts[i];
    const bool of_states =
        lang::traits_of(claim.kind).demand != lang::Demand::none || claim.kind == lang::ClaimKind::reachable;
    if (survey.cut && (claim.uses_can || !of_states)) {
      account.doubt = {{}, "the stored result took runs that were cut off for evidence; run the check again"};
    } else if (!account.violation && !account.halt) {
      unproven.push_back(plan.claims[i].claim);
    }
  }
  search::Team team(1);
  const instance::Family family = open_family(plan, [&] { limits.check(); });
  for (auto group = family.next(); group && !unproven.empty(); group = family.next()) {
    for (const Pass& pass : make_passes(plan, unproven)) {
      Survey seen = tally(pass, *group, {.reduce = plan.request.reduce}, team, limits).survey;
      limits.check();
      survey.merge({.reached = std::move(seen.reached), .exercise = std::move(seen.exercise)});
    }
    std::erase_if(unproven, [&](std::uint32_t claim) {
      return !why_vacuous(plan, claim, survey.exercise_of(claim), survey.reached, survey.cut);
    });
  }
}

}  // namespace riffle::verify
