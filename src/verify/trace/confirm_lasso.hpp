// A run that ends in a loop, or is broken off: whether it is fair, and what an LTL formula says of it.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "verify/trace/confirm_states.hpp"
#include "verify/trace/trace.hpp"

namespace riffle::verify {

// What the loop that starts after so many steps neglects although fairness demands it; nothing if it is fair.
std::optional<std::string> neglected(const Trace& trace, std::size_t loop);

// Whether a run may stay in its last state for ever: each step there is a fault, or is lazy and under no fairness.
bool may_rest(const Trace& trace);

// Where a formula goes wrong.
struct Breach {
  std::size_t at = 0;                   // after so many steps
  const eval::Formula* part = nullptr;  // this is false from there
  std::string conjunct;                 // the operand of `and` that it is or lies in, if any
};

// Nothing unless the formula is false of the endless run, whatever the unknown answers to can(...). An empty loop stays
// in its state and takes no step. Without a loop, the formula must be false whatever follows.
std::optional<Breach> find_breach(const Trace& trace, std::optional<std::size_t> loop, const eval::Formula& formula,
                                  ReferenceEvaluator& evaluator);

}  // namespace riffle::verify
