// Lets a trace outlive the values of the search that found it.
#pragma once

#include "eval/value_region.hpp"
#include "verify/trace/trace.hpp"

namespace riffle::verify {

// Closes the region.
Trace copy_out(Trace trace, eval::ValueRegion& region, const search::Limits& limits);

}  // namespace riffle::verify
