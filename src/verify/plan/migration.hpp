// Stored files of format 1 were made under assumptions that a check now has to state. Opening one states them.
#pragma once

#include <vector>

#include "verify/plan/plan.hpp"

namespace riffle::verify {

// All nodes initiate, ids go by index, and `any` ids begin at 0.
std::vector<lang::Setting> instances_of_format_1(const lang::Program& program, std::vector<lang::Setting> settings);

// Timeouts are perfect, assignments come before sends, fairness is owed to no single message, and a check's network has
// none of the model's faults.
std::vector<lang::Setting> environment_of_format_1(std::vector<lang::Setting> settings);

}  // namespace riffle::verify
