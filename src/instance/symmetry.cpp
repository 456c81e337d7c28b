#include "instance/symmetry.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <exception>
#include <mutex>
#include <numeric>
#include <utility>

// nauty's headers spell this keyword as C does.
#define _Thread_local thread_local  // NOLINT(bugprone-reserved-identifier)
#include <nausparse.h>

namespace riffle::instance {
namespace {

// Whether the direction of the edges counts. In a ring of two, each node is the other's successor.
bool has_arrows(const Graph& graph) { return graph.directed || (graph.oriented && graph.size() > 2); }

// nauty knows only colours of vertices. So an edge with a weight becomes a vertex, and one with a direction two.
struct Encoding {
  enum Part : std::uint8_t { node, tail, head };
  std::vector<std::pair<Part, int>> colours;
  std::vector<std::vector<int>> neighbours;

  Encoding(const Graph& graph, const Colours& node_colours) {
    for (NodeId p = 0; p < graph.size(); ++p) add(node, node_colours.empty() ? 0 : node_colours[p]);
    const bool weighted = std::ranges::any_of(graph.edges, [](const Edge& edge) { return edge.weight != 1; });
    for (const Edge& edge : graph.edges) {
      auto last = static_cast<int>(edge.from);
      if (weighted || has_arrows(graph)) last = join(last, add(tail, edge.weight));
      if (has_arrows(graph)) last = join(last, add(head, 0));
      join(last, static_cast<int>(edge.to));
    }
  }

  int add(Part part, int colour) {
    colours.emplace_back(part, colour);
    neighbours.emplace_back();
    return static_cast<int>(colours.size()) - 1;
  }

  int join(int from, int to) {
    neighbours[from].push_back(to);
    neighbours[to].push_back(from);
    return to;
  }
};

struct Analysis {
  std::vector<NodeId> canonical_order;
  std::vector<NodeId> parents;
};

struct Call {
  std::vector<NodeId>& parents;
  const Poll& poll;
  std::exception_ptr interruption;
};

// Not every build of nauty is thread-safe, and its callbacks take no context.
std::mutex nauty_mutex;
Call* current_call = nullptr;

// Called at each node of nauty's search tree. No exception may pass through C.
void poll_node(graph* /*g*/, int* /*lab*/, int* /*ptn*/, int /*level*/, int /*cells*/, int /*target*/, int /*code*/,
               int /*m*/, int /*n*/) try {
  current_call->poll();
} catch (...) {
  current_call->interruption = std::current_exception();
  nauty_kill_request = 1;
}

// Called for each stabiliser, the smallest first. `base` is the least node of its orbit.
void record_level(int* /*lab*/, int* /*ptn*/, int /*level*/, int* orbits, statsblk* /*stats*/, int base, int orbit_size,
                  int /*cell_size*/, int /*cells*/, int /*children*/, int /*n*/) {
  if (orbit_size == 1) return;
  auto& parents = current_call->parents;
  for (auto p = static_cast<NodeId>(base) + 1; p < parents.size(); ++p) {
    if (orbits[p] == orbits[base] && parents[p] == eval::nobody) parents[p] = static_cast<NodeId>(base);
  }
}

Analysis analyse(const Graph& graph, const Colours& colours, bool canonise, const Poll& poll) {
  const Encoding encoding(graph, colours);
  const std::size_t size = encoding.colours.size();
  std::vector<std::size_t> starts;
  std::vector<int> degrees;
  std::vector<int> targets;
  for (const auto& neighbours : encoding.neighbours) {
    starts.push_back(targets.size());
    degrees.push_back(static_cast<int>(neighbours.size()));
    targets.append_range(neighbours);
  }
  sparsegraph input{};
  input.nv = static_cast<int>(size);
  input.nde = targets.size();
  input.v = starts.data();
  input.d = degrees.data();
  input.e = targets.data();

  std::vector<int> order(size);
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, {}, [&](int v) { return encoding.colours[v]; });
  std::vector<int> cell_goes_on(size);
  for (std::size_t k = 0; k + 1 < size; ++k) {
    cell_goes_on[k] = encoding.colours[order[k]] == encoding.colours[order[k + 1]] ? 1 : 0;
  }

  Analysis analysis{.parents = std::vector(graph.size(), eval::nobody)};
  std::vector<int> orbits(size);
  DEFAULTOPTIONS_SPARSEGRAPH(options);
  options.defaultptn = FALSE;
  options.getcanon = canonise ? TRUE : FALSE;
  options.userlevelproc = record_level;
  options.usernodeproc = poll_node;
  options.tc_level = 0;  // always split the first cell, so that the base holds nodes and no edges
  statsblk stats;
  sparsegraph canonical{};

  const std::scoped_lock lock(nauty_mutex);
  Call call{.parents = analysis.parents, .poll = poll};
  current_call = &call;
  sparsenauty(&input, order.data(), cell_goes_on.data(), orbits.data(), &options, &stats, &canonical);
  current_call = nullptr;
  nauty_kill_request = 0;
  SG_FREE(canonical);
  // The work space belongs to the thread, which may end.
  nauty_freedyn();
  nautil_freedyn();
  nausparse_freedyn();
  if (call.interruption) std::rethrow_exception(call.interruption);
  analysis.canonical_order.assign(order.begin(), order.begin() + graph.size());
  return analysis;
}

// Varol and Rotem's algorithm: the largest node that can move one place left does, and larger ones go back home.
bool next_extension(std::vector<NodeId>& order, const std::vector<NodeId>& parents) {
  for (auto node = static_cast<NodeId>(order.size()); node-- > 0;) {
    const auto at = std::ranges::find(order, node);
    if (at != order.begin() && at[-1] != parents[node]) {
      std::iter_swap(at, at - 1);
      return true;
    }
    std::rotate(at, at + 1, order.begin() + node + 1);
  }
  return false;
}

}  // namespace

std::vector<int> canonical_form(const Graph& graph, const Colours& colours) {
  const auto order = analyse(graph, colours, true, [] {}).canonical_order;
  std::vector<std::array<int, 3>> edges;
  for (auto [from, to, weight] : rewire(graph, order).edges) {
    if (!has_arrows(graph) && to < from) std::swap(from, to);
    edges.push_back({static_cast<int>(from), static_cast<int>(to), weight});
  }
  std::ranges::sort(edges);
  std::vector form{static_cast<int>(graph.size())};
  for (const NodeId p : order) form.push_back(colours.empty() ? 0 : colours[p]);
  for (const auto& edge : edges) form.append_range(edge);
  return form;
}

NodeOrders::NodeOrders(const Graph& graph, const Colours& colours, const Poll& poll)
    : parents_(analyse(graph, colours, false, poll).parents) {}

// Each edge becomes a node between its ends. These come first, in number and in colour, so the chain of stabilisers
// fixes them all before it turns to any other node, and the demands on them name only each other.
NodeOrders NodeOrders::of_edges(const Graph& graph, const Colours& colours, const Poll& poll) {
  const auto edges = static_cast<NodeId>(graph.edges.size());
  Graph split{.names = std::vector<std::string>(edges + graph.size()), .directed = has_arrows(graph)};
  for (NodeId k = 0; k < edges; ++k) {
    split.edges.push_back({.from = edges + graph.edges[k].from, .to = k});
    split.edges.push_back({.from = k, .to = edges + graph.edges[k].to});
  }
  Colours all(split.size(), 1);
  std::fill_n(all.begin(), edges, 0);
  for (NodeId p = 0; p < colours.size(); ++p) {
    all[edges + p] += static_cast<int>(std::ranges::find(colours, colours[p]) - colours.begin());
  }
  NodeOrders orders(split, all, poll);
  orders.parents_.resize(edges);
  return orders;
}

double NodeOrders::count() const {
  // Shuffles each subtree into its siblings. Every partial product is a whole number.
  const std::size_t n = parents_.size();
  std::vector<int> descendants(n + 1);
  double count = 1;
  for (std::size_t p = n; p-- > 0;) {
    int& siblings = descendants[parents_[p] == eval::nobody ? n : std::size_t{parents_[p]}];
    for (int k = 1; k <= descendants[p] + 1; ++k) count = count * ++siblings / k;
  }
  return count;
}

Stream<std::vector<NodeId>> NodeOrders::stream() const {
  std::vector<NodeId> first(parents_.size());
  std::ranges::iota(first, 0);
  return iterate(std::move(first), [parents = parents_](auto& order) { return next_extension(order, parents); });
}

}  // namespace riffle::instance
