// A network as a list of edges: the form in which topologies are read, generated and compared.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "eval/instance.hpp"
#include "lang/diagnostic.hpp"

namespace riffle::instance {

using eval::NodeId;

struct Edge {
  NodeId from = 0;
  NodeId to = 0;
  int weight = 1;
};

// Has no loops and no parallel edges.
struct Graph {
  std::vector<std::string> names;
  std::vector<Edge> edges;
  bool directed = false;
  bool oriented = false;          // a ring in which each edge leads to the successor
  bool may_hide_weights = false;  // its file gives no edge a weight, but says other things of them

  [[nodiscard]] NodeId size() const { return static_cast<NodeId>(names.size()); }
};

// Nodes named 0 to n - 1, with the edges p < q that are `joined`, ordered by q and then p.
Graph numbered_graph(NodeId n, const std::function<bool(NodeId p, NodeId q)>& joined);
Graph complete_graph(NodeId n);
Graph ring_graph(NodeId n, bool directed);

// Moves the edges of node order[k] to node k. The names stay where they are.
Graph rewire(Graph graph, const std::vector<NodeId>& order);

// Throws lang::Error unless every node can reach every other.
void require_connected(const Graph& graph, const lang::Location& where, const std::string& hint = {});

// Fills in what follows from `names`, `out`, `weights`, `successor` and `directed`.
eval::Topology complete_topology(eval::Topology partial);
eval::Topology to_topology(const Graph& graph);

// The same network, in which node order[k] has the number k and keeps its name.
eval::Topology renumber(const eval::Topology& topology, const std::vector<NodeId>& order);

// The nodes in the order of their names, if those are all numbers.
std::optional<std::vector<NodeId>> numeric_order(const std::vector<std::string>& names);

// Which ways an edge leads, from the first of its nodes to the second.
enum class Arrows : std::uint8_t { both, forward, back };

// A graph as a user writes it. Its nodes are numbered in numeric order if it has one, and else as they appear. It is
// directed if any edge leads one way only.
class GraphBuilder {
 public:
  NodeId add_node(const std::string& name, const lang::Location& where);
  void add_edge(const std::string& from, const std::string& to, Arrows arrows, std::optional<int> weight,
                const lang::Location& where);
  void note_other_edge_data() { other_edge_data_ = true; }
  [[nodiscard]] Graph finish(const lang::Location& where, const std::string& hint_if_disconnected = {}) const;

 private:
  void add_arc(NodeId from, NodeId to, int weight, const lang::Location& where);

  Graph graph_;  // until it is finished, an edge that leads both ways is two arcs in a row
  std::map<std::string, NodeId> numbers_;
  std::map<std::pair<NodeId, NodeId>, int> weights_;
  bool weighted_ = false;
  bool other_edge_data_ = false;
};

}  // namespace riffle::instance
