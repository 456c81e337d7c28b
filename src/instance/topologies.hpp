// The `topology` setting: which graphs it stands for.
#pragma once

#include <functional>
#include <vector>

#include "instance/graph.hpp"
#include "instance/stream.hpp"
#include "instance/symmetry.hpp"
#include "lang/program.hpp"

namespace riffle::instance {

using GraphSource = std::function<Stream<Graph>()>;  // each call starts again, smallest first

struct Topologies {
  struct Size {
    Graph densest;
    double labelled = 0;  // how many graphs there are on numbered nodes
  };

  GraphSource graphs;
  std::vector<Size> census;  // only of trees() and graphs(), which give one arbitrary numbering of each graph
  std::vector<std::shared_ptr<const lang::Source>> sources;  // of graphs from a file
};

// Gives different colours to the nodes of a graph that a check can tell apart by their numbers.
using Colouring = std::function<Colours(const Graph&)>;

Topologies parse_topologies(const lang::Setting& setting, const Colouring& told_apart, const Poll& poll);

}  // namespace riffle::instance
