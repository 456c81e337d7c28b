// A run that ends in a loop: whether it is fair, and what an LTL formula says of it.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "verify/confirm_states.hpp"
#include "verify/trace.hpp"

namespace riffle::verify {

// What the loop that starts after so many steps neglects although fairness demands it; nothing if it is fair.
std::optional<std::string> neglected(const Trace& trace, std::size_t loop);

// Whether the endless run satisfies the formula. An empty loop stays in its state and takes no step.
bool satisfies(const Trace& trace, std::size_t loop, const eval::Formula& formula, Referee& referee);

}  // namespace riffle::verify
