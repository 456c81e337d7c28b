#include "instance/topologies.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "instance/census.hpp"
#include "instance/formats/graph_files.hpp"
#include "instance/limits.hpp"
#include "instance/scanner.hpp"
#include "instance/symmetry.hpp"

namespace riffle::instance {
namespace {

struct Shape {
  std::string_view name;
  bool (*joined)(NodeId p, NodeId q, NodeId n);  // for p < q
};

constexpr std::array<Shape, 6> shapes{{
    {"path", [](NodeId p, NodeId q, NodeId) { return q == p + 1; }},
    {"star", [](NodeId p, NodeId, NodeId) { return p == 0; }},
    {"binary", [](NodeId p, NodeId q, NodeId) { return p == (q - 1) / 2; }},
    {"complete", [](NodeId, NodeId, NodeId) { return true; }},
    {"wheel", [](NodeId p, NodeId q, NodeId n) { return p == 0 || q == p + 1 || (p == 1 && q == n - 1); }},
    {"ladder", [](NodeId p, NodeId q, NodeId) { return q == p + 2 || (q == p + 1 && p % 2 == 0); }},
}};

// What a topology's name or file gives, before any `weights`.
struct Base {
  GraphSource graphs;
  std::shared_ptr<Census> census;
  std::vector<NodeId> sizes;  // of the census
  std::vector<SourcePtr> sources;
};

std::vector<NodeId> parse_sizes(Scanner& scanner, int least, int most, const std::string& hint = {}) {
  const auto [low, high] = scanner.range();
  if (low < least || high > most) {
    scanner.fail(fmt::format("the size must be from {} to {}, not {}", least, most, low < least ? low : high),
                 low < least ? "" : hint);
  }
  std::vector<NodeId> sizes;
  for (int n = low; n <= high; ++n) sizes.push_back(static_cast<NodeId>(n));
  return sizes;
}

template <class T, class Make>
Base one_for_each(std::vector<T> arguments, Make make) {
  return {.graphs = [arguments = std::move(arguments), make] { return map(stream_of(arguments), make); }};
}

Base parse_grids(Scanner& scanner) {
  const auto widths = parse_sizes(scanner, 1, max_nodes);
  scanner.expect(",");
  const auto heights = parse_sizes(scanner, 1, max_nodes);
  if (const NodeId most = widths.back() * heights.back(); most > max_nodes) {
    scanner.fail(fmt::format("this grid has {} nodes, and the limit is {}", most, max_nodes));
  }
  std::vector<std::pair<NodeId, NodeId>> grids;
  for (const NodeId width : widths) {
    for (const NodeId height : heights) grids.emplace_back(width * height, width);
  }
  std::ranges::sort(grids);
  return one_for_each(std::move(grids), [](std::pair<NodeId, NodeId> grid) {
    const NodeId width = grid.second;
    return numbered_graph(grid.first,
                          [&](NodeId p, NodeId q) { return q == p + width || (q == p + 1 && q % width > 0); });
  });
}

Base parse_edges(Scanner& scanner) {
  struct Item {
    std::string from;
    std::string to;  // empty for a node on its own
    int weight = 1;
    lang::Location where;
  };
  const auto start = scanner.place();
  std::vector<Item> items;
  std::optional<bool> directed;
  do {
    Item& item = items.emplace_back(Item{.from = scanner.name(), .where = scanner.place()});
    const bool arrow = scanner.accept("->");
    if (!arrow && !scanner.accept("-")) continue;
    if (directed.value_or(arrow) != arrow) scanner.fail("'-' and '->' do not mix", "write a-b as a->b, b->a");
    directed = arrow;
    item.to = scanner.name();
    if (scanner.accept(":")) item.weight = scanner.integer();
  } while (scanner.accept(","));
  if (!scanner.sees(")")) scanner.expect(",");

  GraphBuilder builder;
  const Arrows arrows = directed.value_or(false) ? Arrows::forward : Arrows::both;
  for (const Item& item : items) {
    builder.add_node(item.from, item.where);
    if (!item.to.empty()) builder.add_edge(item.from, item.to, arrows, item.weight, item.where);
  }
  return {.graphs = [graph = builder.finish(start)] { return stream_of<Graph>({graph}); }};
}

Base parse_census(Scanner& scanner, Census::Kind kind, const Poll& poll) {
  const bool trees = kind == Census::Kind::trees;
  auto sizes = parse_sizes(scanner, 1, trees ? max_tree_nodes : max_graph_nodes,
                           "larger ones can come as graph6 from nauty's generators, with '--topology -'");
  const auto census = std::make_shared<Census>(kind, poll);
  const auto classes = [census](NodeId n) { return census->classes(n); };
  return {.graphs = [=] { return flat_map(stream_of(sizes), classes); }, .census = census, .sizes = sizes};
}

Base parse_arguments(const std::string& name, const lang::Location& where, Scanner& scanner, const Poll& poll) {
  if (const auto* shape = std::ranges::find(shapes, name, &Shape::name); shape != shapes.end()) {
    return one_for_each(parse_sizes(scanner, 1, max_nodes), [shape](NodeId n) {
      return numbered_graph(n, [&](NodeId p, NodeId q) { return shape->joined(p, q, n); });
    });
  }
  if (name == "ring" || name == "directed_ring") {
    return one_for_each(parse_sizes(scanner, 2, max_nodes),
                        [directed = name != "ring"](NodeId n) { return ring_graph(n, directed); });
  }
  if (name == "grid") return parse_grids(scanner);
  if (name == "edges") return parse_edges(scanner);
  if (name == "trees") return parse_census(scanner, Census::Kind::trees, poll);
  if (name == "graphs") return parse_census(scanner, Census::Kind::graphs, poll);

  std::vector<std::string> known{"trees", "graphs", "ring", "directed_ring", "grid", "edges"};
  for (const Shape& shape : shapes) known.emplace_back(shape.name);
  const auto hint = lang::suggest(name, known);
  throw lang::Error(where, fmt::format("no topology is called '{}'", name),
                    hint.empty() ? fmt::format("give a file, or one of {}", fmt::join(known, ", ")) : hint);
}

bool names_file(const lang::Setting& setting) {
  std::error_code unreadable;
  const auto bracket = setting.value.find('(');
  return bracket == std::string::npos || setting.value.find_first_of("/.") < bracket ||
         std::filesystem::exists(resolve_path(setting.value, setting.where), unreadable);
}

Base parse_base(Scanner& scanner, const Poll& poll) {
  const bool quoted = scanner.sees("\"");
  const auto name = scanner.name();
  const auto where = scanner.place();
  if (quoted) {
    const Topologies file = read_graphs(name, where, poll);
    return {.graphs = file.graphs, .sources = file.sources};
  }
  scanner.expect("(");
  Base base = parse_arguments(name, where, scanner, poll);
  scanner.expect(")");
  return base;
}

Stream<Graph> weightings(Graph graph, Range weights, bool up_to_isomorphism, const Poll& poll) {
  for (Edge& edge : graph.edges) edge.weight = weights.low;
  auto all = iterate(std::move(graph), [weights](Graph& current) {
    for (Edge& edge : current.edges) {
      const bool carry = edge.weight == weights.high;
      edge.weight = carry ? weights.low : edge.weight + 1;
      if (!carry) return true;
    }
    return false;
  });
  if (!up_to_isomorphism) return all;
  return filter(polled(std::move(all), poll), [seen = std::set<std::vector<int>>()](const Graph& weighted) mutable {
    return seen.insert(canonical_form(weighted)).second;
  });
}

// Applies `weights a..b`, and returns how many weights an edge can have.
double weigh_all_ways(Base& base, Range weights, const lang::Location& where, const Poll& poll) {
  const double choices = 1.0 + weights.high - weights.low;
  double count = 0;
  for (const auto next = polled(base.graphs(), poll); const auto graph = next();)
    count += std::pow(choices, graph->edges.size());
  enforce_limit(count, max_weightings, "weightings", where, "take fewer weights or smaller graphs");
  base.graphs = [plain = base.graphs, weights, poll, classes = base.census != nullptr] {
    return flat_map(plain(), [=](Graph graph) { return weightings(std::move(graph), weights, classes, poll); });
  };
  return choices;
}

double factorial(std::size_t n) {
  double product = 1;
  for (; n > 1; --n) product *= static_cast<double>(n);
  return product;
}

// Applies `weights distinct`. Returns, for each size in a census, how many such graphs there are on numbered nodes.
std::map<NodeId, double> weigh_distinctly(Base& base, const Colouring& told_apart, const lang::Location& where,
                                          const Poll& poll) {
  // A census stands for every numbering anyway.
  const auto orders_of = [told_apart, poll, census = base.census != nullptr](const Graph& graph) {
    return NodeOrders::of_edges(graph, census ? Colours{} : told_apart(graph), poll);
  };
  std::map<NodeId, double> labelled;
  double count = 0;
  for (const auto next = polled(base.graphs(), poll); const auto graph = next();) {
    // No graph has more than n! automorphisms, so a large one is refused before they are sought.
    double least = 1;
    for (std::size_t k = graph->size() + 1; k <= graph->edges.size(); ++k) least *= static_cast<double>(k);
    count += least > max_weightings ? least : orders_of(*graph).count();
    if (count > max_weightings) {
      throw lang::Error(where,
                        fmt::format("this family has more than {} orders of weights, which is the limit",
                                    fmt::group_digits(static_cast<int>(max_weightings))),
                        "take graphs with fewer edges");
    }
    if (base.census) labelled[graph->size()] += NodeOrders(*graph, {}, poll).count() * factorial(graph->edges.size());
  }
  base.graphs = [plain = base.graphs, orders_of] {
    return flat_map(plain(), [orders_of](const Graph& graph) {
      return map(orders_of(graph).stream(), [graph](const std::vector<NodeId>& order) {
        Graph weighted = graph;
        for (int weight = 0; const NodeId edge : order) weighted.edges[edge].weight = ++weight;
        return weighted;
      });
    });
  };
  return labelled;
}

// Applies `weights 3,1,2`, after its first number and comma.
void weigh_ring(Base& base, int first, Scanner& scanner) {
  std::vector weights{first};
  do {
    weights.push_back(scanner.integer());
  } while (scanner.accept(","));
  const auto next = base.graphs();
  auto ring = next();
  if (!ring || !ring->oriented || ring->edges.size() != weights.size() || next()) {
    scanner.fail("a list of weights needs one ring, with as many edges as there are weights",
                 "other graphs take weights as in edges(0-1:5, 1-2:3)");
  }
  for (Edge& edge : ring->edges) edge.weight = weights[edge.from];
  base.graphs = [graph = *ring] { return stream_of<Graph>({graph}); };
}

}  // namespace

Topologies parse_topologies(const lang::Setting& setting, const Colouring& told_apart, const Poll& poll) {
  Scanner scanner(setting);
  if (!scanner.at_end() && !scanner.sees("\"") && names_file(setting)) {
    return read_graphs(setting.value, setting.where, poll);
  }
  Base base = parse_base(scanner, poll);
  double choices = 1;
  std::map<NodeId, double> labelled;
  const bool weighted = scanner.accept("weights");
  if (weighted && scanner.accept("distinct")) {
    labelled = weigh_distinctly(base, told_apart, setting.where, poll);
  } else if (weighted) {
    const Range weights = scanner.range();
    if (weights.low == weights.high && scanner.accept(",")) {
      weigh_ring(base, weights.low, scanner);
    } else {
      choices = weigh_all_ways(base, weights, setting.where, poll);
    }
  }
  scanner.expect_end();

  Topologies topologies{.graphs = base.graphs, .sources = base.sources};
  if (weighted && !base.sources.empty()) {
    topologies.graphs = [graphs = base.graphs] {
      return map(graphs(), [](Graph graph) {
        graph.may_hide_weights = false;
        return graph;
      });
    };
  }
  for (const NodeId n : base.sizes) {
    labelled.try_emplace(n, base.census->labelled(n, choices));
    topologies.census.push_back({.densest = base.census->densest(n), .labelled = labelled[n]});
  }
  return topologies;
}

}  // namespace riffle::instance
