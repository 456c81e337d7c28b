// Families of agents with routes: from a scenario file, or all tuples of routes on a board.
#pragma once

#include <cstdint>
#include <string>

#include "instance/family.hpp"
#include "instance/stream.hpp"

namespace riffle::instance {

Family open_scenarios(const lang::Program& program, const Request& request, const lang::Setting& setting,
                      const Poll& poll);
Family open_routes(const lang::Program& program, const Request& request, const lang::Setting& setting,
                   const Poll& poll);

// Throws lang::Error if the request has `agents` or `plan`.
void refuse_map_settings(const Request& request);

struct WeightedScenario {
  eval::Scenario scenario;
  std::uint64_t weight = 1;
};

// Agents form a complete graph. Their ids are their numbers, and all are initiators.
Stream<Group> agent_groups(Stream<WeightedScenario> scenarios);

}  // namespace riffle::instance
