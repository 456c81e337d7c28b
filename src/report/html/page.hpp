// Web pages that need no other file and no network. All that they show is drawn here; their script only picks from it.
#pragma once

#include "report/view/findings.hpp"
#include "report/view/trace_view.hpp"

namespace riffle::report {

std::string trace_page(const TraceView& trace_view);

// The verdicts, a plot for each bound, and every counterexample and witness.
std::string findings_page(const Findings& findings);

}  // namespace riffle::report
