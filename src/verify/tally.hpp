// One pass over one group of instances.
#pragma once

#include <optional>
#include <vector>

#include "verify/judge.hpp"

namespace riffle::verify {

// Instances are named by their place among the group's initiator sets.
struct Tally {
  struct Doubt {
    std::uint32_t instance = 0;
    std::string why;
  };
  struct OnClaim {
    std::map<Row, Span> table;           // up to the first failing instance, unless all are counted
    std::vector<std::uint32_t> failing;  // likewise
    std::optional<Trace> trace;          // on the first failing instance, if it came at no extra cost
    std::optional<Doubt> doubt;          // the first
  };

  std::vector<OnClaim> claims;         // parallel to Pass::claims
  std::uint32_t judged = 0;            // so many were searched to the end; on the next, it may be that
  bool failed = false;                 // there is a run-time error,
  std::optional<std::string> stopped;  // or a limit was met
  std::optional<Trace> failure;
  Survey survey;
};

// Whether every failing instance of the claim is to be counted.
bool counts_all(const Plan& plan, std::uint32_t claim, bool keep_going);

// Throws Outgrown.
Tally tally(const Pass& pass, const instance::Group& group, Terms terms, search::Team& team,
            const search::Limits& limits);

// A confirmed counterexample to a claim that the pass has found violated on this instance, or to runtime_claim. A trace
// at hand is used if it is a shortest one. It may take a few seconds past the time limit.
SharedEvidence counterexample(const Pass& pass, std::uint32_t claim, const eval::Instance& instance,
                              std::optional<Trace> at_hand, search::Team& team, const search::Limits& limits);

// A witness to a claim that holds, on the instance of the group that strains its bound most, if the claim has any.
SharedEvidence witness(const Pass& pass, std::uint32_t claim, const instance::Group& group, search::Team& team,
                       const search::Limits& limits);

}  // namespace riffle::verify
