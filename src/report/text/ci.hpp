// Reports for CI systems: JUnit XML, and annotations for GitHub Actions.
#pragma once

#include <string>

#include "report/view/findings.hpp"

namespace riffle::report {

// A test case for each claim of each check. An incomplete search is an error, since a skipped case looks harmless.
std::string junit_report(const Findings& findings);

// Workflow commands, errors first: GitHub shows only the first few.
std::string github_annotations(const Findings& findings);

}  // namespace riffle::report
