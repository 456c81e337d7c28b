// Isomorphism and automorphisms of graphs, through nauty. Both keep weights, orientation and the nodes' colours.
#pragma once

#include <vector>

#include "instance/graph.hpp"
#include "instance/stream.hpp"

namespace riffle::instance {

using Colours = std::vector<int>;  // one for each node, or empty if all are alike

// Equal for two graphs of one kind (directed or not, oriented or not) exactly if they are isomorphic.
std::vector<int> canonical_form(const Graph& graph, const Colours& colours = {});

// The ways to put a graph's nodes in order, one from each class that the automorphisms map onto each other.
//
// Along a chain of stabilisers, demand that each base node comes before the rest of its orbit. Exactly one order in
// each class does so (Puget, "Breaking symmetries in all different problems", 2005). The demands form a forest, and
// the orders are its linear extensions.
class NodeOrders {
 public:
  NodeOrders(const Graph& graph, const Colours& colours, const Poll& poll);

  // The same for the edges, which are numbered by their places in the graph's list. Their weights do not count.
  static NodeOrders of_edges(const Graph& graph, const Colours& colours, const Poll& poll);

  [[nodiscard]] double count() const;
  [[nodiscard]] Stream<std::vector<NodeId>> stream() const;  // starts with 0, 1, 2, ...

 private:
  std::vector<NodeId> parents_;  // a smaller node that must come earlier, or nobody
};

}  // namespace riffle::instance
