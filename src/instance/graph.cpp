#include "instance/graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/breadth_first_search.hpp>
#include <cstddef>
#include <numeric>

#include "eval/renaming.hpp"
#include "instance/limits.hpp"
#include "lang/text.hpp"

namespace riffle::instance {
namespace {

using Digraph = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS>;
constexpr int unreachable = -1;

std::vector<int> hops_from(const Digraph& digraph, NodeId start) {
  std::vector<int> hops(boost::num_vertices(digraph), unreachable);
  std::vector<boost::default_color_type> colours(hops.size());
  hops[start] = 0;
  const auto visitor = boost::make_bfs_visitor(boost::record_distances(hops.data(), boost::on_tree_edge()));
  boost::breadth_first_search(digraph, start, boost::visitor(visitor).color_map(colours.data()));
  return hops;
}

}  // namespace

Graph numbered_graph(NodeId n, const std::function<bool(NodeId, NodeId)>& joined) {
  Graph graph;
  for (NodeId q = 0; q < n; ++q) {
    graph.names.push_back(std::to_string(q));
    for (NodeId p = 0; p < q; ++p) {
      if (joined(p, q)) graph.edges.push_back({.from = p, .to = q});
    }
  }
  return graph;
}

Graph complete_graph(NodeId n) {
  return numbered_graph(n, [](NodeId, NodeId) { return true; });
}

Graph ring_graph(NodeId n, bool directed) {
  Graph graph = numbered_graph(n, [](NodeId p, NodeId q) { return q == p + 1; });
  if (directed || n > 2) graph.edges.push_back({.from = n - 1, .to = 0});
  graph.directed = directed;
  graph.oriented = true;
  return graph;
}

Graph rewire(Graph graph, const std::vector<NodeId>& order) {
  const auto number = eval::inverse(order);
  for (Edge& edge : graph.edges) edge = {.from = number[edge.from], .to = number[edge.to], .weight = edge.weight};
  return graph;
}

void require_connected(const Graph& graph, const lang::Location& where, const std::string& hint) {
  if (graph.names.empty()) throw lang::Error(where, "the graph has no nodes");
  for (const bool backwards : {false, true}) {
    Digraph digraph(graph.size());
    for (const Edge& edge : graph.edges) {
      if (!graph.directed || !backwards) boost::add_edge(edge.from, edge.to, digraph);
      if (!graph.directed || backwards) boost::add_edge(edge.to, edge.from, digraph);
    }
    const auto hops = hops_from(digraph, 0);
    const auto apart = static_cast<NodeId>(std::ranges::find(hops, unreachable) - hops.begin());
    if (apart < graph.size()) {
      throw lang::Error(
          where,
          fmt::format("the graph is disconnected: no {}path leads from '{}' to '{}'", graph.directed ? "directed " : "",
                      graph.names[backwards ? apart : NodeId{0}], graph.names[backwards ? NodeId{0} : apart]),
          hint);
    }
    if (!graph.directed) return;
  }
}

eval::Topology complete_topology(eval::Topology partial) {
  const auto n = static_cast<NodeId>(partial.names.size());
  Digraph digraph(n);
  partial.in.assign(n, {});
  partial.weights.resize(n);
  for (NodeId p = 0; p < n; ++p) {
    partial.weights[p].resize(partial.out[p].size(), 1);
    for (const NodeId q : partial.out[p]) {
      boost::add_edge(p, q, digraph);
      partial.in[q].push_back(p);
    }
  }
  partial.edge_count = static_cast<int>(boost::num_edges(digraph)) / (partial.directed ? 1 : 2);
  partial.distances.clear();
  partial.diameter = 0;
  for (NodeId p = 0; p < n; ++p) {
    const auto [least, most] = std::ranges::minmax(partial.distances.emplace_back(hops_from(digraph, p)));
    if (least == unreachable) throw lang::Error("the graph is disconnected");
    partial.diameter = std::max(partial.diameter, most);
  }
  return partial;
}

eval::Topology to_topology(const Graph& graph) {
  eval::Topology topology{.names = graph.names, .directed = graph.directed};
  // The default serves the ring of two, whose one edge leads both ways.
  if (graph.oriented) topology.successor.assign(graph.size(), 0);
  std::vector<std::map<NodeId, int>> links(graph.size());
  for (const Edge& edge : graph.edges) {
    links[edge.from][edge.to] = edge.weight;
    if (!graph.directed) links[edge.to][edge.from] = edge.weight;
    if (graph.oriented) topology.successor[edge.from] = edge.to;
  }
  topology.out.resize(graph.size());
  topology.weights.resize(graph.size());
  for (NodeId p = 0; p < graph.size(); ++p) {
    for (const auto& [q, weight] : links[p]) {
      topology.out[p].push_back(q);
      topology.weights[p].push_back(weight);
    }
  }
  return complete_topology(std::move(topology));
}

eval::Topology renumber(const eval::Topology& topology, const std::vector<NodeId>& order) {
  const auto number = eval::inverse(order);
  eval::Topology result = topology;
  for (NodeId p = 0; p < order.size(); ++p) {
    result.out[p].clear();
    result.in[p].clear();
    result.weights[p].clear();
  }
  // Both ends are visited in their new order, so the lists come out ascending.
  for (NodeId p = 0; p < order.size(); ++p) {
    const NodeId old = order[p];
    result.names[p] = topology.names[old];
    if (!topology.successor.empty()) result.successor[p] = number[topology.successor[old]];
    const auto& out = topology.out[old];
    for (NodeId q = 0; q < order.size(); ++q) {
      result.distances[p][q] = topology.distances[old][order[q]];
      if (result.distances[p][q] != 1) continue;
      result.out[p].push_back(q);
      result.in[q].push_back(p);
      result.weights[p].push_back(topology.weights[old][std::ranges::lower_bound(out, order[q]) - out.begin()]);
    }
  }
  return result;
}

std::optional<std::vector<NodeId>> numeric_order(const std::vector<std::string>& names) {
  if (!std::ranges::all_of(names, [](const auto& name) { return lang::to_integer(name).has_value(); }))
    return std::nullopt;
  std::vector<NodeId> order(names.size());
  std::ranges::iota(order, 0);
  std::ranges::sort(order, {}, [&](NodeId p) { return std::pair(lang::to_integer(names[p]), names[p]); });
  return order;
}

NodeId GraphBuilder::add_node(const std::string& name, const lang::Location& where) {
  if (name.empty()) throw lang::Error(where, "a node has an empty name");
  const auto [entry, added] = numbers_.emplace(name, graph_.size());
  if (added) graph_.names.push_back(name);
  require_node_count(graph_.size(), where);
  return entry->second;
}

void GraphBuilder::add_edge(const std::string& from, const std::string& to, Arrows arrows, std::optional<int> weight,
                            const lang::Location& where) {
  if (from == to) {
    throw lang::Error(where, fmt::format("an edge joins '{}' to itself", from), "a node can always send to itself");
  }
  const NodeId p = add_node(from, where);
  const NodeId q = add_node(to, where);
  if (arrows != Arrows::back) add_arc(p, q, weight.value_or(1), where);
  if (arrows != Arrows::forward) add_arc(q, p, weight.value_or(1), where);
  weighted_ |= weight.has_value();
  graph_.directed |= arrows != Arrows::both;
}

void GraphBuilder::add_arc(NodeId from, NodeId to, int weight, const lang::Location& where) {
  const auto [entry, added] = weights_.emplace(std::pair(from, to), weight);
  if (added) graph_.edges.push_back({.from = from, .to = to, .weight = weight});
  if (entry->second != weight) {
    throw lang::Error(where, fmt::format("the edge from '{}' to '{}' has two weights, {} and {}", graph_.names[from],
                                         graph_.names[to], entry->second, weight));
  }
}

Graph GraphBuilder::finish(const lang::Location& where, const std::string& hint_if_disconnected) const {
  Graph graph = graph_;
  if (!graph.directed) {
    graph.edges.clear();
    for (std::size_t k = 0; k < graph_.edges.size(); k += 2) graph.edges.push_back(graph_.edges[k]);
  }
  if (const auto order = numeric_order(graph.names)) {
    graph = rewire(std::move(graph), *order);
    std::ranges::transform(*order, graph.names.begin(), [&](NodeId p) { return graph_.names[p]; });
  }
  require_connected(graph, where, hint_if_disconnected);
  graph.may_hide_weights = other_edge_data_ && !weighted_;
  graph.oriented = graph.directed && graph.edges.size() == graph.size();
  return graph;
}

}  // namespace riffle::instance
