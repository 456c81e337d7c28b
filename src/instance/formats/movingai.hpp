// The maps and scenarios of the MovingAI benchmarks (https://movingai.com/benchmarks/formats.html).
#pragma once

#include <string>
#include <vector>

#include "instance/board.hpp"
#include "instance/formats/lines.hpp"

namespace riffle::instance {

// One row of a scenario.
struct Task {
  eval::Cell start;
  eval::Cell goal;
  int width = 0;  // of the map that the row was made for
  int height = 0;
  lang::Location where;
};

struct Tasks {
  std::string map;  // as the file names it
  std::vector<Task> rows;
};

// Both throw lang::Error. In these files y counts from the top.
Board parse_map(const SourcePtr& source, const Poll& poll);
Tasks parse_scen(const SourcePtr& source, const Poll& poll);  // stops once it has more rows than there may be agents

}  // namespace riffle::instance
