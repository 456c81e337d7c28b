// The evidence for one part, from the symbolic engine.
#pragma once

#include <string>

#include "certificate/outline.hpp"
#include "search/limits.hpp"

namespace riffle::certificate {

// One frame. Throws search::Stopped.
std::string write_diagram(const verify::Plan& plan, const Part& part, const search::Limits& limits);

}  // namespace riffle::certificate
