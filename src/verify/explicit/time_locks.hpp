// States from which time can never pass again, because some steps that take none go on for ever. What waits for the
// clock, for a quiet network or for the next round is then never tried, so no claim can be said to hold.
#pragma once

#include <optional>
#include <string>

#include "verify/explicit/state_space.hpp"

namespace riffle::verify {

// Why time stops in the recorded graph, if it does.
std::optional<std::string> find_time_lock(const StateSpace& space);

}  // namespace riffle::verify
