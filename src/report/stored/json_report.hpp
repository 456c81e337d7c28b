// The JSON report, for scripts. docs/formats.md describes it.
#pragma once

#include <string>

#include "report/view/findings.hpp"

namespace riffle::report {

// `shard` is what a merge needs, as JSON, if the run was one shard.
std::string json_report(const Findings& findings, const std::string& shard = {});

}  // namespace riffle::report
