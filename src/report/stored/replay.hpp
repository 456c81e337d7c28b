// Plays a recording again, against the model as it is now.
#pragma once

#include <string>

#include "report/stored/recording.hpp"
#include "verify/results/result.hpp"

namespace riffle::report {

struct Replay {
  verify::Evidence evidence;  // as much of the run as can still happen, and what it shows
  std::string obstacle;       // at which step the rest cannot, and why; empty if all of it can
  bool fails = false;         // the claim is violated
};

// Loads the spec as it is now. Throws lang::Error and search::Stopped.
Replay replay(const Recording& recording, const search::Limits& limits);

}  // namespace riffle::report
