// Web pages that need no other file and no network. All that they show is drawn here; their script only picks from it.
#pragma once

#include "report/findings.hpp"
#include "report/story.hpp"

namespace riffle::report {

std::string story_page(const Story& story);

// The verdicts, a plot for each bound, and every counterexample and witness.
std::string findings_page(const Findings& findings);

}  // namespace riffle::report
