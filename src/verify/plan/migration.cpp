#include "verify/plan/migration.hpp"

#include <algorithm>

namespace riffle::verify {

using lang::Setting;

std::vector<Setting> instances_of_format_1(const lang::Program& program, std::vector<Setting> settings) {
  for (const Setting& unsaid : {Setting{"initiators", "all"}, Setting{"ids", "index"}}) {
    if (!std::ranges::contains(settings, unsaid.key, &Setting::key)) {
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
  if (std::ranges::contains(settings, "network", &Setting::key)) {
    settings.insert(settings.begin(), {"network", "loss=0,duplication=0,crashes=0,restarts=0"});
  }
  settings.push_back({"network", "write_ahead,overtaking"});
  settings.push_back({"timeouts", "perfect"});
  return settings;
}

}  // namespace riffle::verify
