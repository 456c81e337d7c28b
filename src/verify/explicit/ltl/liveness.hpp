// LTL claims under fairness. A claim is violated if the automaton of its negation accepts a fair run of the graph.
#pragma once

#include <memory>

#include "verify/explicit/can_reach.hpp"

namespace riffle::verify {

// The automata of the space's `ltl` claim cases, or null if it has none. They need no search, so a formula that is too
// large is refused before one, with lang::Error.
struct Translation;
std::shared_ptr<const Translation> translate(const StateSpace& space);

// Whether some claim could be violated by a finite run, whatever follows it.
bool has_bad_prefixes(const std::shared_ptr<const Translation>& translation);

// Finds such runs of up to `depth` steps, in a graph that is explored that far. Throws Unevaluable.
void find_bad_prefixes(StateSpace& space, const std::shared_ptr<const Translation>& translation, std::size_t depth,
                       Findings& findings);

// On the whole graph. Throws Unevaluable.
void conclude_liveness(StateSpace& space, const CanReach& can_reach,
                       const std::shared_ptr<const Translation>& translation, Findings& findings);

}  // namespace riffle::verify
