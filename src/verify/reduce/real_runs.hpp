// Turns a path through normal forms into a run of the system.
#pragma once

#include <span>

#include "verify/reduce/normal_forms.hpp"
#include "verify/trace/trace.hpp"

namespace riffle::verify {

// A state as a start or a step left it, and what the search made of it.
struct Arrival {
  system::State state;
  Rewriting rewriting;
};

// The path's states are normal forms, and there is an arrival for its start and for each step, save perhaps the last.
// The eager deliveries that follow the last step are taken only if `settles`. A loop that ends in a renaming of its
// first state is repeated until it closes.
Trace real_run(const Trace& path, std::span<const Arrival> arrivals, bool settles);

}  // namespace riffle::verify
