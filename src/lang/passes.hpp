// The passes that turn parsed declarations into a Program, in the order in which they run. All throw Error.
#pragma once

#include <cstdint>
#include <span>

#include "lang/code.hpp"

namespace riffle::lang {

// Resolves names and types in Code::declarations.
void check_types(Program& program, Code& code);

// Enforces who may read what, and orders constants and initial values by what they need.
void check_access(Program& program, Code& code);
void require_constant(const Code& code, const Term& term, const char* what);
void require_no_future(const Code& code, const Term& term, bool allow_can, bool allow_primes);
Constant::Stage stage_of(const Code& code, const Term& term);

void check_ghosts(const Program& program, const Code& code);

void plan_observations(Code& code);

// These two run again after slicing.
void find_waits(Code& code);
Sight find_sight(const Code& code, std::span<const std::uint32_t> claims);

}  // namespace riffle::lang
