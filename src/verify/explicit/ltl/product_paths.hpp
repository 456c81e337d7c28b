// Shortest paths in the product of a recorded graph with one automaton. As a PathQuery's memory, a number is its state.
#pragma once

#include <functional>

#include "verify/explicit/ltl/letters.hpp"
#include "verify/explicit/path_query.hpp"
#include "verify/ltl/automaton.hpp"

namespace riffle::verify {

// The query in which the automaton reads the run.
PathQuery in_step(const Automaton& automaton, const Letters& letters,
                  std::function<bool(StateId, PathQuery::Memory)> achieved);

// The least number of steps in which such a query is achieved; it must be.
std::size_t steps_to(const StateSpace& space, const Automaton& automaton, const PathQuery& query);

}  // namespace riffle::verify
