// The engine that keeps sets of states as decision diagrams.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "eval/on_sets/set_evaluator.hpp"
#include "verify/engine/engine.hpp"
#include "verify/ltl/translation.hpp"

namespace riffle::verify {

// It runs on one thread, and uses no reduction of its own. Its check() also throws eval::NoSymbolicForm.
class SymbolicEngine final : public Engine {
 public:
  // on_effort() is called every few thousand units of work. It may take its time, or throw.
  SymbolicEngine(
      const Pass& pass, const eval::Instance& instance, const search::Limits& limits,
      std::function<void(const SymbolicEffort&)> on_effort = [](const auto&) {});

  InstanceResult check(std::span<const std::vector<bool>> initiator_sets, const SearchOptions& options) override;

 private:
  const Pass& pass_;
  const search::Limits& limits_;
  std::function<void(const SymbolicEffort&)> on_effort_;
  eval::Machine machine_;
  system::ReferenceSystem reference_;
  std::vector<ClaimCase> claim_cases_;
  std::shared_ptr<const Translation> translation_;
};

}  // namespace riffle::verify
