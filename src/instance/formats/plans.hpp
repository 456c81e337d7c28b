// The plans that solvers for multi-agent path finding write.
//
// EECBS (github.com/Jiaoyang-Li/EECBS) gives each agent a line of (row,column): "Agent 0: (1,0)->(1,1)->".
// LaCAM (github.com/Kei18/lacam3) writes lines of key=value, and after "solution=" a line of (x,y) for each moment:
// "0:(0,1),(2,2),".
#pragma once

#include <vector>

#include "instance/board.hpp"
#include "instance/formats/lines.hpp"

namespace riffle::instance {

struct PlannedPath {
  Path cells;            // without the waits
  lang::Location where;  // of its start
};

// A path for each agent, on which every move is to a free neighbouring cell. Throws lang::Error.
std::vector<PlannedPath> parse_plan(const SourcePtr& source, const Board& board, const Poll& poll);

}  // namespace riffle::instance
