// The fairness that a spec assumes.
#pragma once

#include <map>
#include <string>
#include <utility>

#include "lang/program.hpp"

namespace riffle::verify {

using FairnessLine = std::pair<lang::Fairness::Subject, lang::EventName>;

// The defaults, and the last `fair` line on each subject.
std::map<FairnessLine, lang::Fairness::Strength> fairness_in_force(const lang::Program& program);

// The fairness that the program's `ltl` claims assume, in a line.
std::string describe_fairness(const lang::Program& program);

}  // namespace riffle::verify
