#include "verify/symbolic/product.hpp"

#include <algorithm>

#include "verify/symbolic/recurrence.hpp"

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

// Takes the steps that lie on no cycle within the positions out of all arcs.
void keep_recurrent(ProductArcs& arcs, std::vector<Requirement>& requirements, const Positions& within) {
  if (arcs.empty() || !arcs[0].steps) {
    return;
  }
  const Graph& graph = arcs[0].steps->graph();
  std::vector<bool> all = arcs[0].steps->chosen();
  for (const ProductArc& arc : arcs) {
    all = either(all, arc.steps->chosen());
  }
  const std::vector<bool> recurrent = recurrent_events(Steps(graph, all), Set::union_of(within));
  const auto thin_out = [&](ProductArcs& some) {
    for (ProductArc& arc : some) {
      if (std::vector<bool> kept = both(arc.steps->chosen(), recurrent); kept != arc.steps->chosen()) {
        arc.steps = std::make_shared<Steps>(graph, std::move(kept));
      }
    }
    std::erase_if(some, [](const ProductArc& arc) { return arc.steps->empty(); });
  };
  thin_out(arcs);
  for (Requirement& requirement : requirements) {
    thin_out(requirement.arcs);
  }
}

// Without the positions that cannot get to where a weak requirement is served or disabled, or that enable a strong one
// and cannot get to where it is served.
Positions narrowed(const ProductArcs& arcs, const Requirement& requirement, const Positions& within) {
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

// Emerson and Lei's greatest fixed point, with the case for strong fairness by Kesten, Pnueli and Raviv: positions go
// until each has a successor and none can be narrowed away. Then each bottom component is a fair cycle.
//
// Peeling off the positions without a successor takes a pass for each step of a run, and makes ragged diagrams. So it
// comes last. First, steps that cannot recur are dropped, and requirements that only those serve are applied. That
// often follows a proof by hand, from one node to the next, in a few passes.
Positions fair_core(ProductArcs arcs, std::vector<Requirement> requirements, Positions within) {
  std::size_t peels = 1;
  for (Positions last; within != last && !is_empty(within);) {
    last = within;
    keep_recurrent(arcs, requirements, within);
    for (const bool served : {false, true}) {
      if (within != last || arcs.empty()) {
        break;
      }
      for (const Requirement& requirement : requirements) {
        within = requirement.arcs.empty() == served ? within : narrowed(arcs, requirement, within);
      }
    }
    if (within == last) {
      Positions unpeeled;
      for (std::size_t left = std::exchange(peels, 2 * peels); left > 0 && within != unpeeled; --left) {
        unpeeled = std::exchange(within, before(arcs, within, within));
      }
    }
  }
  return within;
}

}  // namespace riffle::verify::symbolic
