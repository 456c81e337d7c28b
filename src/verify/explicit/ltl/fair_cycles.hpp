// The fair cycles of a graph that an automaton accepts. Weak fairness and acceptance are properties of a whole strongly
// connected component. For strong fairness a component loses the states that enable a fairness set it never serves, and
// what is left is split again, as in the emptiness test for Streett automata.
#pragma once

#include <cstdint>
#include <memory_resource>
#include <vector>

#include "search/components.hpp"
#include "verify/explicit/ltl/fairness.hpp"
#include "verify/explicit/ltl/product.hpp"

namespace riffle::verify {

// What the searches for all automata share.
struct Runs {
  const StateSpace& space;
  const Letters& letters;
  const std::vector<Automaton>& automata;
  const Product& product;
  const FairnessSets& fairness_sets;
  const std::vector<bool>& cyclic;  // the states that lie on a cycle of the graph
};

// Searches the reachable part of the product with one accepting component of one automaton.
class FairCycles {
 public:
  enum class Want : std::uint8_t { any, all };
  FairCycles(const Runs& runs, std::size_t automaton, std::vector<std::uint32_t> component, Want want);

  [[nodiscard]] bool empty() const { return fair_.empty(); }
  // Whether the position lies in a fair component: one where a walk along all edges is fair and accepted.
  [[nodiscard]] bool contains(StateId state, std::uint32_t at) const {
    return !empty() && place_[at] != no_state && fair_[vertex(state, at)];
  }
  // Whether the second position lies in the same fair component as the first.
  [[nodiscard]] bool together(StateId home, std::uint32_t home_at, StateId state, std::uint32_t at) const {
    return contains(state, at) && components_.together(vertex(home, home_at), vertex(state, at));
  }

 private:
  using Vertex = StateId;

  // What the component in hand does about a fairness set.
  struct Record {
    std::uint32_t enabled = 0;  // in so many members
    Vertex last = no_state;     // the last of those
    bool served = false;
  };

  [[nodiscard]] Vertex vertex(StateId state, std::uint32_t at) const { return (state * width_) + place_[at]; }
  [[nodiscard]] bool is_candidate(Vertex vertex) const { return search::has_bit(candidates_.begin(), vertex); }
  void find_candidates(std::size_t automaton);
  void for_each_move(Vertex source, const auto& visit);
  std::span<const Edge> edges_of(Vertex source);
  void search(Vertex root);
  [[nodiscard]] bool accepted(std::span<const Vertex> members);
  void examine(std::span<const Vertex> members);

  Runs runs_;
  const Automaton* automaton_;
  std::vector<std::uint32_t> component_;
  std::uint32_t width_;
  std::vector<std::uint32_t> place_;  // of each of the automaton's states in the component, or no_state
  bool is_subgraph_ = false;          // each state keeps all its edges or none, so they need no copying
  search::Components components_;
  search::Array<search::Word> candidates_;  // a bit for each vertex that is reachable and may lie on a cycle

  std::vector<std::pair<std::uint32_t, Promises>> moves_;  // on one letter, with the places that they lead to
  std::vector<Vertex> sorted_;
  std::vector<Edge> scratch_;
  std::pmr::monotonic_buffer_resource copies_;  // of the edges of one search
  std::vector<Record> records_;
  std::vector<FairnessSet> enabled_;  // those with a record
  std::vector<std::vector<Vertex>> to_split_;
  std::vector<bool> fair_;
};

}  // namespace riffle::verify
