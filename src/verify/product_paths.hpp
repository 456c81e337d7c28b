// Shortest paths in the product of a recorded graph with one automaton. As a Quest's memory, a number is its state.
#pragma once

#include <functional>

#include "verify/automaton.hpp"
#include "verify/letters.hpp"
#include "verify/walker.hpp"

namespace riffle::verify {

// The quest in which the automaton reads the run.
Quest in_step(const Automaton& automaton, const Letters& letters, std::function<bool(StateId, Quest::Memory)> achieved);

// The least number of steps in which such a quest is achieved; it must be.
std::size_t steps_to(const Space& space, const Automaton& automaton, const Quest& quest);

}  // namespace riffle::verify
