// The conditions under which each reduction keeps every verdict and figure. docs/reductions.md has the arguments.
//
// Each says what it is sound for, and is off for all else. They name every member of an Environment and of a Role, and
// read the claims' traits, so whatever is added to those does not compile until someone has thought about it here.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <variant>

#include "verify/plan/pass.hpp"
#include "verify/reduce/confluence/scope.hpp"

namespace riffle::verify {

// Nothing if the search may take only the steps of persistent sets.
std::optional<std::string> why_not_partial_order(const Pass& pass, const system::Environment& environment,
                                                 std::span<const ClaimCase> claim_cases, bool watches_channels);

// Nothing if a state may stand for those renamings of it that lang::find_distinctions() allows.
std::optional<std::string> why_not_symmetry(const Pass& pass);

// Which deliveries may be taken at once if they are confluent, or why none may.
std::variant<EagerScope, std::string> scope_of_eager_deliveries(const Pass& pass, const eval::Machine& machine,
                                                                std::span<const ClaimCase> claim_cases);

// Whether the variables and message fields that cannot matter may be dropped.
bool may_slice(const Plan& plan);

// Whether one Machine serves all initiator sets.
bool initiators_are_state(const lang::Program& program, const system::Environment& environment);

// Whether the pass's claims hold of each initiator set if they do of a search from all of them.
bool may_unite_initiator_sets(const Pass& pass);

// Whether one search serves the instances that differ only in their ids.
bool may_ignore_ids(const Pass& pass);

}  // namespace riffle::verify
