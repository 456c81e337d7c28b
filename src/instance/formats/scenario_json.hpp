// Riffle's own scenario files: agents and their routes, in JSON.
#pragma once

#include <vector>

#include "eval/instance.hpp"
#include "instance/formats/lines.hpp"

namespace riffle::instance {

// In the file's order. Throws lang::Error.
std::vector<eval::Scenario> parse_scenarios(const SourcePtr& source, const Poll& poll);

}  // namespace riffle::instance
