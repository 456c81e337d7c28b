// The worst case that a check measured, beside the bound that the spec states.
#pragma once

#include "report/view/markup.hpp"
#include "verify/results/result.hpp"

namespace riffle::report {

// A column for each row of the table, which must not be empty.
Drawing plot_bound(const lang::Claim& claim, const std::map<verify::Row, verify::Span>& table);

}  // namespace riffle::report
