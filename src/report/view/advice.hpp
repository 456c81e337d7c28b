// What to write if a surprising verdict comes from a case that the check covers by default, and that was not meant.
#pragma once

#include "report/view/phrases.hpp"
#include "verify/results/result.hpp"

namespace riffle::report {

// Whole sentences; none for a verdict that was expected.
Words advice(const verify::CheckResult& check, const verify::ClaimResult& claim);

}  // namespace riffle::report
