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

// Columns are named by one letter.
inline constexpr int max_board_width = 26;
inline constexpr int max_board_height = 99;

// As in chess: "a1" is the cell (0, 0), and "b3" is (1, 2).
std::string cell_name(eval::Cell cell);

struct WeightedScenario {
  eval::Scenario scenario;
  std::uint64_t weight = 1;
};

// Agents form a complete graph. Their ids are their numbers, and all are initiators.
Stream<Group> agent_groups(Stream<WeightedScenario> scenarios);

}  // namespace riffle::instance
