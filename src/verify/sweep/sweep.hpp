// Runs one check over its whole family.
#pragma once

#include <functional>

#include "search/limits.hpp"
#include "verify/engine/engine.hpp"
#include "verify/results/sweep_state.hpp"

namespace riffle::verify {

// Sets the check up on its first instance, if that is quick, to throw the lang::Error that its sweep would begin with.
void rehearse(const Plan& plan, const search::Limits& limits);

// The sweep state of a check that a limit ended before anything was known.
SweepState halted(const Plan& plan, const std::string& why);

// Called whenever the sweep could go on from the sweep state as it is; `last` if there may be no further call.
using Checkpointer = std::function<void(bool last)>;

// Goes on from where the sweep state stands; sweep_state.hpp makes the result of it. A limit that is met leaves claims
// incomplete. Throws lang::Error for bad input that shows only on an instance.
void sweep(const Plan& plan, const Options& options, const search::Limits& limits, Progress& progress,
           SweepState& sweep_state, const Checkpointer& checkpointer = {});

}  // namespace riffle::verify
