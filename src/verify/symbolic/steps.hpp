// Some of the steps between the reachable states, each with a weight, and the sets that they lead to and from.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "search/limits.hpp"
#include "verify/symbolic/starts.hpp"
#include "verify/symbolic/turns.hpp"

namespace riffle::verify::symbolic {

// Of two lists by event.
inline std::vector<bool> both(std::vector<bool> a, const std::vector<bool>& b) {
  for (std::size_t index = 0; index < a.size(); ++index) {
    a[index] = a[index] && b[index];
  }
  return a;
}
inline std::vector<bool> either(std::vector<bool> a, const std::vector<bool>& b) {
  for (std::size_t index = 0; index < a.size(); ++index) {
    a[index] = a[index] || b[index];
  }
  return a;
}

// The graph that the steps are of.
struct Graph {
  Events& events;
  const search::Limits& limits;
  Set reachable;
  Turns turns;                                 // of the states that are explored: all but those at a `stop`
  bool drops = false;                          // some step leads out of the reachable states
  std::shared_ptr<diagram::Relation> forward;  // all events whose turn is `always`, with what the search has cached

  [[nodiscard]] const Set& explored() const { return turns[Turn::always]; }
};

// Sets must lie among the reachable states, but for one to go backward from. Only the one to start from has weights.
class Steps {
 public:
  // `chosen` is by event. No cycle that a closure can follow may have a negative weight.
  Steps(const Graph& graph, std::vector<bool> chosen, Weigh weigh = {});
  Steps(const Graph& graph, const EventTest& chosen, Weigh weigh = {});

  [[nodiscard]] const std::vector<bool>& chosen() const { return chosen_; }
  [[nodiscard]] bool empty() const;
  [[nodiscard]] const Graph& graph() const { return *graph_; }
  // The weight of a step of the reference system, if it has the action of one of these.
  std::optional<diagram::Weight> weight_of(const system::Step& step);

  // By one step.
  Set after(const Set& from, const Set& into);
  Set before(const Set& into, const Set& from);
  // By any number, each from one of the `sources`.
  Set forward(const Set& from, const Set& sources, const Set& into);
  Set backward(const Set& goal, const Set& sources);

  struct Count {
    std::uint64_t steps = 0;  // or the largest number, if they are more
    std::vector<bool> taken;  // by event
  };
  // Also adds the values that the steps use to these marks of their maps.
  [[nodiscard]] Count count(const Set& from, const Set& into, diagram::Marks LocalMap::* marks) const;

 private:
  using Direction = diagram::Relation::Direction;

  diagram::Relation& relation(Direction direction, Turn turn);
  [[nodiscard]] Set loosened(const Set& into) const;
  Set image(Direction direction, std::span<const Turn> some, const Set& from, const Set& within);
  Set close(Direction direction, const Set& from, const Set& within);

  const Graph* graph_;
  std::vector<bool> chosen_;
  Weigh weigh_;
  std::array<std::array<std::shared_ptr<diagram::Relation>, turns.size()>, 2> relations_;
};

}  // namespace riffle::verify::symbolic
