// One strongly connected component, as the states that a pivot reaches and that reach it. Depth-first search waits for
// memory at every state of a large component, while these passes know where they will read.
#pragma once

#include <algorithm>
#include <bit>
#include <iterator>
#include <optional>
#include <vector>

#include "search/graph.hpp"
#include "search/layout.hpp"

namespace riffle::search {

// What a pivot reaches.
struct Reach {
  std::vector<StateId> component;  // by rising number
  std::vector<StateId> beyond;     // by falling number
};

// The states that kept edges lead to from the pivot, and itself, by falling number.
std::vector<StateId> reached_from(StateId pivot, const Graph& graph, const Limits& limits, const auto& edges_of,
                                  const auto& keep) {
  constexpr std::size_t lookahead = 12;
  const Array<Word> reached(words_for(graph.size()), limits);
  std::vector<StateId> queue{pivot};
  set_bit(reached.begin(), pivot);
  for (std::size_t at = 0; at < queue.size(); ++at) {
    limits.check();
    if (at + (2 * lookahead) < queue.size()) {
      __builtin_prefetch(&graph.edges[queue[at + (2 * lookahead)]]);
      __builtin_prefetch(graph.edges[queue[at + lookahead]].data());
    }
    for (const Edge& edge : edges_of(queue[at])) {
      if (edge.target != no_state && !has_bit(reached.begin(), edge.target) && keep(edge)) {
        set_bit(reached.begin(), edge.target);
        queue.push_back(edge.target);
      }
    }
  }
  auto place = queue.rbegin();
  for (std::size_t word = 0; word < reached.size(); ++word) {
    for (Word left = reached[word]; left != 0; left &= left - 1) {
      *place++ = (word * word_bits) + std::countr_zero(left);
    }
  }
  return queue;
}

// There are no reverse edges, so the way back is found in passes, deep states first. Each turn of a path towards
// shallower states may take another pass; after too many, there is no result.
std::optional<Reach> reach_of(StateId pivot, const Graph& graph, const Limits& limits, const auto& edges_of,
                              const auto& keep) {
  constexpr std::size_t most_passes = 12;
  const std::vector<StateId> all = reached_from(pivot, graph, limits, edges_of, keep);
  const Array<Word> returns(words_for(graph.size()), limits);
  set_bit(returns.begin(), pivot);
  const auto leads_back = [&](StateId state) {
    limits.check();
    for (const Edge& edge : edges_of(state)) {
      if (edge.target != no_state && has_bit(returns.begin(), edge.target) && keep(edge)) {
        set_bit(returns.begin(), state);
        return true;
      }
    }
    return state == pivot;
  };
  Reach reach{.beyond = all};
  for (std::size_t work = 0; std::erase_if(reach.beyond, leads_back) > 0;) {
    work += reach.beyond.size();
    if (work > most_passes * all.size()) {
      return {};
    }
  }
  std::copy_if(all.rbegin(), all.rend(), std::back_inserter(reach.component),
               [&](StateId state) { return has_bit(returns.begin(), state); });
  return reach;
}

}  // namespace riffle::search
