// One line of text for an instance.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <string>
#include <vector>

#include "instance/family.hpp"
#include "instance/graph.hpp"
#include "instance/scanner.hpp"

namespace riffle::instance {
namespace {

std::string describe_route(const eval::Scenario& scenario, const eval::Route& route) {
  std::vector<std::string> actions;
  for (const auto& action : route.actions) {
    std::vector<std::string> names;
    names.reserve(action.size());
    for (const auto resource : action) names.push_back(quote_name(scenario.resources[resource]));
    actions.push_back(names.size() == 1 ? names[0] : fmt::format("{{{}}}", fmt::join(names, ",")));
  }
  return fmt::format("{}{}", fmt::join(actions, " "), route.cyclic ? " (cyclic)" : "");
}

std::string describe_agents(const eval::Scenario& scenario) {
  if (!scenario.name.empty()) return "scenario " + scenario.name;
  std::vector<std::string> routes;
  routes.reserve(scenario.routes.size());
  for (const auto& route : scenario.routes) routes.push_back(describe_route(scenario, route));
  return fmt::format("routes {}", fmt::join(routes, " | "));
}

bool is_numbered_ring(const eval::Topology& topology) {
  const std::size_t n = topology.names.size();
  for (NodeId p = 0; p < topology.successor.size(); ++p) {
    if (topology.names[p] != std::to_string(p) || topology.successor[p] != (p + 1) % n) return false;
  }
  return !topology.successor.empty();
}

std::string describe_ring(const eval::Topology& ring) {
  std::vector<int> weights;
  weights.reserve(ring.names.size());
  for (NodeId p = 0; p < static_cast<NodeId>(ring.edge_count); ++p) {
    weights.push_back(ring.out[p].front() == ring.successor[p] ? ring.weights[p].front() : ring.weights[p].back());
  }
  const bool weighted = std::ranges::any_of(weights, [](int weight) { return weight != 1; });
  return fmt::format("{}ring({}){}", ring.directed ? "directed_" : "", ring.names.size(),
                     weighted ? fmt::format(" weights {}", fmt::join(weights, ",")) : "");
}

// Smaller ones are as short when they are spelled out.
bool is_numbered_clique(const eval::Topology& topology) {
  const std::size_t n = topology.names.size();
  for (NodeId p = 0; p < n; ++p) {
    if (topology.names[p] != std::to_string(p) || topology.weights[p] != std::vector(n - 1, 1)) return false;
  }
  return n > 3 && !topology.directed;
}

std::string describe_edges(const eval::Topology& topology, bool numeric) {
  if (is_numbered_clique(topology)) return fmt::format("complete({})", topology.names.size());
  std::vector<std::string> items;
  NodeId met = 1;  // how many nodes the edges have introduced in their order
  bool in_order = topology.edge_count > 0;
  for (NodeId p = 0; p < topology.names.size(); ++p) {
    for (std::size_t k = 0; k < topology.out[p].size(); ++k) {
      const NodeId q = topology.out[p][k];
      if (q < p && !topology.directed) continue;
      in_order = in_order && (numeric || (p < met && q <= met));
      met = std::max<NodeId>(met, q + 1);
      const int weight = topology.weights[p][k];
      items.push_back(quote_name(topology.names[p]) + (topology.directed ? "->" : "-") + quote_name(topology.names[q]) +
                      (weight == 1 ? "" : fmt::format(":{}", weight)));
    }
  }
  if (!in_order) {
    std::vector<std::string> nodes(topology.names.size());
    std::ranges::transform(topology.names, nodes.begin(), quote_name);
    items.insert(items.begin(), nodes.begin(), nodes.end());
  }
  return fmt::format("edges({})", fmt::join(items, ", "));
}

std::string describe_network(const eval::Instance& instance) {
  // The nodes as they will be numbered when the text is read back.
  std::vector<NodeId> order(instance.size());
  std::ranges::iota(order, 0);
  const auto numeric = numeric_order(instance.topology->names);
  if (numeric) order = *numeric;
  const auto topology = renumber(*instance.topology, order);

  std::vector<std::string> initiators;
  std::vector<int> ids;
  for (const NodeId p : order) {
    const auto& name = instance.topology->names[p];
    const bool keyword = name == "any" || name == "one" || name == "all";
    if (instance.initiators[p]) initiators.push_back(keyword ? '"' + name + '"' : quote_name(name));
    ids.push_back(instance.ids[p]);
  }
  return fmt::format(
      "{}, initiators {}, ids {}",
      is_numbered_ring(topology) ? describe_ring(topology) : describe_edges(topology, numeric.has_value()),
      fmt::join(initiators, ","), fmt::join(ids, ","));
}

}  // namespace

std::string describe(const eval::Instance& instance) {
  std::string text = instance.scenario ? describe_agents(*instance.scenario) : describe_network(instance);
  for (const std::string& assignment : instance.assignments) text += ", set " + assignment;
  return text;
}

}  // namespace riffle::instance
