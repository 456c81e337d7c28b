// Takes steps out of a counterexample, for as long as the plain interpreter confirms what is left.
#pragma once

#include <functional>

#include "verify/trace/trace.hpp"

namespace riffle::verify::random {

// A trace with a loop keeps one. The work is bounded, by a count.
// It ends once its own work and what `shows` has added to the `work` come to some tenths of a second.
Trace shrink(Trace trace, const std::function<bool(const Trace&)>& shows, const std::function<std::uint64_t()>& work);

// Ends the trace with its longest stretch that returns to a state, as its loop. Returns false if there is none.
bool close_longest_loop(Trace& trace);

}  // namespace riffle::verify::random
