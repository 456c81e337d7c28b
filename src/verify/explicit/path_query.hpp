// Breadth-first search in the product of a recorded graph and a number that is carried along, such as the state of an
// automaton or a count. It visits each pair once, so it costs the edges times the numbers that can go with a state.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <utility>
#include <vector>

#include "verify/explicit/state_space.hpp"

namespace riffle::verify {

// Something to find a shortest path to, with a number that is carried along the path.
struct PathQuery {
  using Memory = std::uint64_t;
  // Appends what may be remembered after the edge, if it may be taken at all. Only edges with a target are offered.
  std::function<void(StateId source, Memory before, const Edge& edge, std::vector<Memory>& after)> follow;
  std::function<bool(StateId state, Memory memory)> achieved;
};

class ProductSearch {
 public:
  using Position = std::pair<StateId, PathQuery::Memory>;
  using Positions = std::vector<Position>;

  ProductSearch(const StateSpace& space, const PathQuery& query) : space_(space), query_(query) {}

  [[nodiscard]] bool achieved(const Position& position) const {
    return query_.achieved(position.first, position.second);
  }

  bool any_successor(const Position& position, const auto& fits) {
    space_.limits.check();
    return std::ranges::any_of(space_.graph().edges[position.first], [&](const Edge& edge) {
      after_.clear();
      if (edge.target != no_state) {
        query_.follow(position.first, position.second, edge, after_);
      }
      return std::ranges::any_of(after_, [&](PathQuery::Memory memory) { return fits(Position{edge.target, memory}); });
    });
  }

  // Hands each layer to take(), up to the first that achieves the query; there must be one. is_new(position) must be
  // true only the first time that it is asked.
  void run(Positions layer, const auto& is_new, const auto& take) {
    std::erase_if(layer, std::not_fn(is_new));
    while (std::ranges::none_of(layer, [&](const Position& position) { return achieved(position); })) {
      Positions next;
      for (const Position& position : layer) {
        any_successor(position, [&](const Position& successor) {
          if (is_new(successor)) {
            next.push_back(successor);
          }
          return false;
        });
      }
      if (next.empty()) {
        throw std::logic_error("a run that the search found cannot be found again");
      }
      take(std::exchange(layer, std::move(next)));
    }
    take(std::move(layer));
  }

 private:
  const StateSpace& space_;
  const PathQuery& query_;
  std::vector<PathQuery::Memory> after_;
};

}  // namespace riffle::verify
