// Runs checks from text, as the tests of verdicts do.
#pragma once

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <string>

#include "verify/results/sweep_state.hpp"
#include "verify/sweep/sweep.hpp"

namespace riffle::testing {

inline verify::Plan plan_of(const std::string& model, const std::string& spec,
                            const verify::Selection& selection = {}) {
  return verify::make_plans({std::make_shared<const lang::Program>(lang::compile(model, spec))}, selection).at(0);
}

inline verify::CheckResult run(const verify::Plan& plan, const verify::Options& options = {}) {
  static const search::Limits limits;
  verify::Progress progress;
  verify::SweepState sweep_state;
  verify::sweep(plan, options, limits, progress, sweep_state);
  return verify::conclude(plan, options, sweep_state);
}

inline const verify::ClaimResult& claim(const verify::CheckResult& result, const std::string& name) {
  const auto found = std::ranges::find(result.claims, name, &verify::ClaimResult::name);
  if (found == result.claims.end()) {
    throw std::out_of_range("no result for " + name);
  }
  return *found;
}

}  // namespace riffle::testing
