// The space-time diagram of a run: a line for each node, time going down, and a row of words for each step.
#pragma once

#include "report/view/markup.hpp"
#include "report/view/trace_view.hpp"

namespace riffle::report {

// The two are equally wide, and apart so that the names can stay in sight while the rows scroll.
struct SpaceTime {
  Drawing heads;
  Drawing rows;  // whatever belongs to one step has its number as data-step
};
SpaceTime draw_space_time(const TraceView& trace_view);

}  // namespace riffle::report
