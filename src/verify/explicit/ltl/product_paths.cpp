#include "verify/explicit/ltl/product_paths.hpp"

#include <stdexcept>
#include <utility>

namespace riffle::verify {

using Memory = PathQuery::Memory;

PathQuery in_step(const Automaton& automaton, const Letters& letters, std::function<bool(StateId, Memory)> achieved) {
  return {[&automaton, &letters](StateId source, Memory before, const Edge& edge, std::vector<Memory>& after) {
            for (const Transition& move : automaton[before]) {
              if (automaton.allows(move, letters.letter(source, edge))) {
                after.push_back(move.target);
              }
            }
          },
          std::move(achieved)};
}

std::size_t steps_to(const StateSpace& space, const Automaton& automaton, const PathQuery& query) {
  const search::Graph& graph = space.graph();
  const search::Array<search::Word> seen(search::words_for(graph.size() * automaton.size()), space.limits);
  std::vector<std::pair<StateId, std::uint32_t>> next;
  const auto meet = [&](StateId state, Memory at) {
    if (const std::size_t bit = (at * graph.size()) + state; state != no_state && !search::has_bit(seen.begin(), bit)) {
      search::set_bit(seen.begin(), bit);
      next.emplace_back(state, at);
    }
  };
  for (const StateId state : space.explorer.initial()) {
    meet(state, 0);
  }
  std::vector<Memory> after;
  for (std::size_t depth = 0; !next.empty(); ++depth) {
    for (const auto& [state, at] : std::exchange(next, {})) {
      space.limits.check();
      if (query.achieved(state, at)) {
        return depth;
      }
      for (const Edge& edge : graph.edges[state]) {
        after.clear();
        if (edge.target != no_state) {
          query.follow(state, at, edge, after);
        }
        for (const Memory memory : after) {
          meet(edge.target, memory);
        }
      }
    }
  }
  throw std::logic_error("an accepted run cannot be found again");
}

}  // namespace riffle::verify
