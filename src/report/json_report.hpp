// The JSON report, for scripts. docs/formats.md describes it.
#pragma once

#include <string>

#include "report/findings.hpp"

namespace riffle::report {

std::string json_report(const Findings& findings);

}  // namespace riffle::report
