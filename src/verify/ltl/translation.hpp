// The automata of a pass's `ltl` claims: one for each disjunct of each negated claim case, and of each premise that
// speaks of whole runs. A claim is violated if one of its automata accepts a fair run.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "verify/ltl/automaton.hpp"
#include "verify/plan/pass.hpp"

namespace riffle::verify {

struct Translation {
  // What it means that an automaton accepts a fair run.
  struct Meaning {
    std::size_t claim_case = 0;
    std::optional<lang::PointId> premise;  // this comes true; without one, the claim case is violated
    std::vector<bool> lost;                // for each of its states: it accepts whatever follows
    std::vector<bool> waiting;             // it accepts if things go on in some way for ever, but not whatever follows

    [[nodiscard]] bool has_bad_prefixes() const { return !premise && std::ranges::contains(lost, true); }
  };

  NormalForm terms;
  std::vector<Automaton> automata;                             // the last accepts every run
  std::vector<Meaning> meanings;                               // parallel to the others
  std::vector<std::pair<lang::PointId, TermId>> propositions;  // the other premises
};

// Null if there is no such claim. It needs no search, so a formula that is too large is refused before one, with
// lang::Error.
std::shared_ptr<const Translation> translate(const lang::Program& program, std::span<const ClaimCase> claim_cases,
                                             const search::Limits& limits);

// Whether some claim could be violated by a finite run, whatever follows it.
bool has_bad_prefixes(const std::shared_ptr<const Translation>& translation);

}  // namespace riffle::verify
