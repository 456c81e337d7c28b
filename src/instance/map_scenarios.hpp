// Agents on a MovingAI map, whose routes are shortest paths or come from a solver's plan.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "eval/instance.hpp"
#include "instance/formats/lines.hpp"
#include "instance/scanner.hpp"

namespace riffle::instance {

struct MapRequest {
  std::filesystem::path file;  // a .scen, or with a plan a .map
  lang::Location where;
  std::optional<Range> agents;  // default: all
  lang::Location agents_at;
  std::optional<std::filesystem::path> plan;
  lang::Location plan_at;
};

struct MapScenarios {
  Range agents;  // there is a scenario for each of these numbers
  std::string description;
  Stream<eval::Scenario> next;
  std::vector<SourcePtr> sources;
};

// Throws lang::Error.
MapScenarios open_map_scenarios(const MapRequest& request, const Poll& poll);

}  // namespace riffle::instance
