// The reachable states in step with a small automaton, and the fair runs of that. A claim without an automaton has one
// with a single state.
#pragma once

#include <memory>
#include <vector>

#include "verify/symbolic/steps.hpp"

namespace riffle::verify::symbolic {

// For each state of the automaton, the states of the system that go with it.
using Positions = std::vector<Set>;

struct ProductArc {
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  Set sources;
  std::shared_ptr<Steps> steps;  // null: the system stays where it is
};
using ProductArcs = std::vector<ProductArc>;

// A fair run takes one of the arcs again and again, if from some time on the requirement is always enabled or, for a
// strong one, is enabled again and again.
struct Requirement {
  ProductArcs arcs;
  Set enabled;
  bool strong = false;
};

bool is_empty(const Positions& positions);

// The positions of `within` that have an arc into the goal.
Positions before(const ProductArcs& arcs, const Positions& goal, const Positions& within);
// The goal, and all that has a path to it through `within`. Weights add up.
Positions backward(const ProductArcs& arcs, Positions goal, const Positions& within);
// The arcs must have steps.
Positions forward(const ProductArcs& arcs, Positions from, const Set& reachable);

// A part of `within` that has all its fair cycles, and from each position of which a fair run stays in it.
Positions fair_core(ProductArcs arcs, std::vector<Requirement> requirements, Positions within);

}  // namespace riffle::verify::symbolic
