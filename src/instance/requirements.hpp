// What a model demands of the graph that it runs on.
#pragma once

#include "instance/family.hpp"
#include "instance/graph.hpp"

namespace riffle::instance {

// Throws lang::Error, at `where`, unless the program can run on this connected graph.
void require_fit(const lang::Program& program, const Request& request, const Graph& graph, const lang::Location& where);

}  // namespace riffle::instance
