// Stored files of format 1 were made under assumptions that a check now has to state. Opening one states them.
#pragma once

#include <vector>

#include "verify/plan.hpp"

namespace riffle::search {
class Limits;
}

namespace riffle::verify {

struct Ledger;

// All nodes initiate, ids go by index, and `any` ids begin at 0.
std::vector<lang::Setting> instances_of_format_1(const lang::Program& program, std::vector<lang::Setting> settings);

// Timeouts are perfect, assignments come before sends, and a check's network has none of the model's faults.
std::vector<lang::Setting> environment_of_format_1(std::vector<lang::Setting> settings);

// Such a ledger took a cut for evidence, and does not say whether its claims could have failed. This searches the
// family's first instances again, until that is known. Throws search::Stopped.
void migrate_from_format_1(const Plan& plan, Ledger& ledger, const search::Limits& limits);

}  // namespace riffle::verify
