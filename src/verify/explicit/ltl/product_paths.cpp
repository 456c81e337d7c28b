#include "verify/explicit/ltl/product_paths.hpp"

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
  const auto is_new = [&](const ProductSearch::Position& position) {
    const std::size_t bit = (position.second * graph.size()) + position.first;
    const bool known = search::has_bit(seen.begin(), bit);
    search::set_bit(seen.begin(), bit);
    return !known;
  };
  ProductSearch::Positions starts;
  for (const StateId state : space.explorer.initial()) {
    if (state != no_state) {
      starts.emplace_back(state, 0);
    }
  }
  std::size_t layers = 0;
  ProductSearch(space, query).run(std::move(starts), is_new, [&](const ProductSearch::Positions&) { ++layers; });
  return layers - 1;
}

}  // namespace riffle::verify
