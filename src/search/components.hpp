// Strongly connected components by Tarjan's algorithm, with one number for each vertex (Pearce, 2016) and no
// recursion. Time is linear in the edges.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "search/graph.hpp"
#include "search/large_component.hpp"
#include "search/thread_pool.hpp"

namespace riffle::search {

class Components {
 public:
  static constexpr std::size_t any_number = std::numeric_limits<std::size_t>::max();

  Components(std::size_t vertices, const Limits& limits) : limits_(&limits), rank_(vertices, limits) {}

  // Whether two vertices that have been reported lie in the same component.
  [[nodiscard]] bool together(StateId a, StateId b) const { return rank_[a] == rank_[b]; }
  [[nodiscard]] bool seen(StateId vertex) const { return rank_[vertex] != 0; }
  // Between searches, makes a vertex unseen again.
  void forget(StateId vertex) { rank_[vertex] = 0; }

  // Calls report(members) for each unseen component that can be reached from `root`, after all that it leads to.
  // edges_of(vertex) gives a span of Edge, of which those count that have a target and that keep(edge) accepts.
  // Once more than `most_open` vertices wait for their component, it forgets them and returns the greatest.
  std::optional<StateId> search(StateId root, const auto& edges_of, const auto& keep, const auto& report,
                                std::size_t most_open = any_number) {
    if (seen(root)) {
      return {};
    }
    enter(root, edges_of(root));
    while (!path_.empty()) {
      if (open_.size() > most_open) {
        return give_up();
      }
      Frame& top = path_.back();
      StateId unseen = no_state;
      for (; top.next != top.end && unseen == no_state; ++top.next) {
        if (const StateId target = top.next->target; target != no_state && keep(*top.next)) {
          const std::uint32_t rank = rank_[target];
          top.low = std::min(top.low, rank - 1);  // 0, for unseen, wraps round and changes nothing
          unseen = rank == 0 ? target : no_state;
        }
      }
      if (unseen != no_state) {
        enter(unseen, edges_of(unseen));
      } else {
        leave(report);
      }
    }
    return {};
  }

  // Notes a component as reported.
  void finish(std::span<const StateId> members) {
    for (const StateId member : members) {
      rank_[member] = finished_;
    }
    --finished_;
  }

 private:
  struct Frame {
    StateId vertex;
    std::uint32_t low;  // the least rank - 1 in reach
    const Edge* next;
    const Edge* end;
  };

  void enter(StateId vertex, std::span<const Edge> edges) {
    limits_->check();
    for (const Edge& edge : edges) {
      __builtin_prefetch(&rank_[edge.target == no_state ? vertex : edge.target]);
    }
    open_.push_back(vertex);
    rank_[vertex] = static_cast<std::uint32_t>(open_.size());
    path_.push_back({vertex, rank_[vertex] - 1, edges.data(), edges.data() + edges.size()});
  }

  void leave(const auto& report) {
    const Frame frame = path_.back();
    path_.pop_back();
    if (frame.low + 1 != rank_[frame.vertex]) {
      path_.back().low = std::min(path_.back().low, frame.low);
      return;
    }
    const std::span<const StateId> members = std::span(open_).subspan(frame.low);
    finish(members);
    report(members);
    open_.resize(frame.low);
  }

  StateId give_up() {
    const StateId greatest = std::ranges::max(open_);
    for (const StateId vertex : open_) {
      forget(vertex);
    }
    open_.clear();
    path_.clear();
    return greatest;
  }

  const Limits* limits_;
  Array<std::uint32_t> rank_;  // 0, then the place in `open_`, then a number above all places that names the component
  std::vector<StateId> open_;
  std::vector<Frame> path_;
  std::uint32_t finished_ = ~std::uint32_t{0};
};

inline constexpr auto no_states = [](StateId) { return false; };
inline constexpr auto all_edges = [](const Edge&) { return true; };

// Reports every component of the graph after all that it leads to, as report(members, inside), where inside(edge) tells
// whether a member's edge stays in it. States that are `closed` count as having no edges. With a pool, the states of a
// layered graph's level may be reported at once, from its threads.
void for_each_component(const Graph& graph, const Limits& limits, const auto& closed, const auto& keep,
                        const auto& report, ThreadPool* pool = nullptr) {
  if (graph.layered) {
    constexpr std::size_t ranges_worth_sharing = 16;
    for (std::size_t depth = graph.levels.size(); depth-- > 0;) {
      limits.check();
      const std::span<const Range> level = graph.levels[depth];
      const auto report_each = [&](std::span<const Range> ranges) {
        for_each_state(ranges, [&](const StateId state) {
          report(std::span<const StateId, 1>(&state, 1), [](const Edge&) { return false; });
        });
      };
      if (pool != nullptr && level.size() >= ranges_worth_sharing) {
        pool->share_out(level.size(), true, [&](std::size_t index, unsigned) { report_each(level.subspan(index, 1)); });
      } else {
        report_each(level);
      }
    }
    return;
  }
  Components components(graph.size(), limits);
  const auto edges_of = [&](StateId state) { return closed(state) ? std::span<const Edge>() : graph.edges[state]; };
  const auto fetch_edges_of = [&](StateId state) {
    const std::span<const Edge> edges = edges_of(state);
    for (const Edge& edge : edges) {
      __builtin_prefetch(&graph.edges[edge.target == no_state ? state : edge.target]);
    }
    return edges;
  };
  const auto announce = [&](std::span<const StateId> members) {
    report(members, [&](const Edge& edge) {
      return edge.target != no_state && components.together(members[0], edge.target) && keep(edge);
    });
  };
  // So many open states are taken for a large component, until that has once proved wrong.
  std::size_t most_open = 4 + (graph.size() / 128);
  const auto take_large = [&](StateId pivot) {
    const std::optional<Reach> reach = reach_of(
        pivot, graph, limits, edges_of, [&](const Edge& edge) { return keep(edge) && !components.seen(edge.target); });
    if (!reach || reach->component.size() <= most_open) {
      most_open = Components::any_number;
      return;
    }
    for (const StateId state : reach->beyond) {
      components.search(state, fetch_edges_of, keep, announce);
    }
    components.finish(reach->component);
    announce(reach->component);
  };
  // Deep states first: most edges lead deeper, so paths stay short and memory is read nearly in order.
  for (std::size_t depth = graph.levels.size(); depth-- > 0;) {
    for_each_state(graph.levels[depth], [&](StateId root) {
      while (const std::optional<StateId> pivot = components.search(root, fetch_edges_of, keep, announce, most_open)) {
        take_large(*pivot);
      }
    });
  }
}

// The components of a whole graph, found once to be gone through many times.
class Condensation {
 public:
  // Calls report(members) as for_each_component() would.
  void for_each(const Graph& graph, const Limits& limits, const auto& report) {
    if (!order_.empty()) {
      constexpr std::size_t lookahead = 16;
      const auto ahead = [&](std::size_t at) { return &graph.edges[order_[std::min(at, order_.size() - 1)]]; };
      for (std::size_t first = 0, last = 1; last <= order_.size(); ++last) {
        __builtin_prefetch(ahead(last + (2 * lookahead)));
        __builtin_prefetch(ahead(last + lookahead)->data());
        if (ends_[last - 1]) {
          limits.check();
          report(std::span<const StateId>(order_).subspan(first, last - first));
          first = last;
        }
      }
      return;
    }
    std::vector<StateId> order;
    ends_.assign(graph.size(), false);
    for_each_component(graph, limits, no_states, all_edges, [&](std::span<const StateId> members, const auto&) {
      if (!graph.layered) {
        order.append_range(members);
        ends_[order.size() - 1] = true;
      }
      report(members);
    });
    order_ = std::move(order);
  }

 private:
  std::vector<StateId> order_;
  std::vector<bool> ends_;  // true at each component's last place in the order
};

// The states that lie on a closed walk of kept edges, one of which `counts`. Empty if there are none.
std::vector<bool> on_cycles(const Graph& graph, const Limits& limits, const auto& closed, const auto& keep,
                            const auto& counts) {
  std::vector<bool> result;
  if (graph.layered) {
    return result;
  }
  for_each_component(graph, limits, closed, keep, [&](const auto& members, const auto& inside) {
    const auto has_one = [&](StateId member) {
      return !closed(member) && std::ranges::any_of(graph.edges[member], [&](const Edge& edge) {
        return (members.size() > 1 || edge.target == member) && inside(edge) && counts(edge);
      });
    };
    if (std::ranges::any_of(members, has_one)) {
      result.resize(graph.size());
      for (const StateId member : members) {
        result[member] = true;
      }
    }
  });
  return result;
}

}  // namespace riffle::search
