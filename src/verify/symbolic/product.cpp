#include "verify/symbolic/product.hpp"

#include <algorithm>

namespace riffle::verify::symbolic {
namespace {

// Applies each arc until none changes the positions. An arc is passed over while its input is what it last left.
void to_fixed_point(const ProductArcs& arcs, Positions& positions, std::uint32_t ProductArc::* input,
                    std::uint32_t ProductArc::* output, const auto& apply) {
  std::vector<Set> seen(arcs.size());
  for (bool changed = true; std::exchange(changed, false);) {
    for (std::size_t index = 0; index < arcs.size(); ++index) {
      if (const ProductArc& arc = arcs[index]; positions[arc.*input] != seen[index]) {
        const Set found = apply(arc, positions[arc.*input]);
        positions[arc.*output] = arc.from == arc.to ? found : positions[arc.*output] | found;
        seen[index] = positions[arc.*input];
        changed = true;
      }
    }
  }
}

Set step_back(const ProductArc& arc, const Set& goal, const Set& within) {
  return arc.steps ? arc.steps->before(goal, arc.sources & within) : goal & arc.sources & within;
}

}  // namespace

bool is_empty(const Positions& positions) { return std::ranges::all_of(positions, &Set::empty); }

Positions before(const ProductArcs& arcs, const Positions& goal, const Positions& within) {
  Positions found(goal.size());
  for (const ProductArc& arc : arcs) {
    found[arc.from] |= step_back(arc, goal[arc.to], within[arc.from]);
  }
  return found;
}

Positions backward(const ProductArcs& arcs, Positions goal, const Positions& within) {
  to_fixed_point(arcs, goal, &ProductArc::to, &ProductArc::from, [&](const ProductArc& arc, const Set& later) {
    if (arc.from != arc.to) {
      return step_back(arc, later, within[arc.from]);
    }
    return arc.steps ? arc.steps->backward(later, arc.sources & within[arc.from]) : later;
  });
  return goal;
}

Positions forward(const ProductArcs& arcs, Positions from, const Set& reachable) {
  to_fixed_point(arcs, from, &ProductArc::from, &ProductArc::to, [&](const ProductArc& arc, const Set& earlier) {
    return arc.from == arc.to ? arc.steps->forward(earlier, arc.sources, reachable)
                              : arc.steps->after(earlier & arc.sources, reachable);
  });
  return from;
}

// Emerson and Lei's greatest fixed point, with the case for strong fairness by Kesten, Pnueli and Raviv. A position
// goes if it has no successor, if it cannot get to where a weak requirement is served or disabled, or if it enables a
// strong one and cannot get to where that is served. In what is left, each bottom component is a fair cycle.
Positions fair_core(const ProductArcs& arcs, const std::vector<Requirement>& requirements, Positions within) {
  const auto narrowed = [&](const Requirement& requirement) {
    Positions excused = within;
    for (Set& states : excused) {
      states -= requirement.enabled;
    }
    if (excused == within) {
      return within;
    }
    Positions kept = before(requirement.arcs, within, within);
    const auto add_excused = [&] { std::ranges::transform(kept, excused, kept.begin(), std::bit_or()); };
    if (!requirement.strong) {
      add_excused();
    }
    kept = backward(arcs, std::move(kept), within);
    add_excused();
    return kept;
  };
  const std::size_t count = requirements.size() + 1;
  for (std::size_t at = 0, unchanged = 0; unchanged < count && !is_empty(within); at = (at + 1) % count) {
    const Positions kept = at == 0 ? before(arcs, within, within) : narrowed(requirements[at - 1]);
    unchanged = kept == within ? unchanged + 1 : 0;
    within = kept;
  }
  return within;
}

}  // namespace riffle::verify::symbolic
