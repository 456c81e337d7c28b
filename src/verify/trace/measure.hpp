// What a bound counts of a run in the reference system. The confirmation of traces and the checker of certificates
// share it.
#pragma once

#include <algorithm>
#include <cstdint>

#include "eval/claims.hpp"
#include "system/reference_system.hpp"

namespace riffle::verify {

struct PlainMeasure {
  const lang::Claim& claim;
  const eval::Case& bound;

  [[nodiscard]] std::int64_t operator()(const system::Step& step) const {
    if (claim.kind == lang::ClaimKind::time_bound) {
      return step.event.kind == system::EventKind::tick ? 1 : 0;
    }
    if (claim.kind == lang::ClaimKind::round_bound) {
      return step.event.kind == system::EventKind::round ? 1 : 0;
    }
    if (claim.kind == lang::ClaimKind::step_bound) {
      return step.event.runs_code() ? 1 : 0;
    }
    return messages(step.outcome);
  }

  [[nodiscard]] std::int64_t operator()(const system::Start& start) const {
    std::int64_t total = 0;
    for (const eval::Outcome& outcome : start.outcomes) {
      total += claim.kind == lang::ClaimKind::message_bound ? messages(outcome) : 0;
    }
    return total;
  }

  [[nodiscard]] std::int64_t messages(const eval::Outcome& outcome) const {
    return std::ranges::count_if(outcome.sends, [&](const eval::Parcel& parcel) {
      return (!bound.kind || eval::kind_of(parcel.message) == *bound.kind) &&
             (bound.from == eval::nobody || parcel.from == bound.from) &&
             (bound.to == eval::nobody || parcel.to == bound.to);
    });
  }
};

}  // namespace riffle::verify
