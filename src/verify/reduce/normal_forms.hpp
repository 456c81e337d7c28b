// Rewrites each state that a search finds to one that stands for it: takes its eager deliveries, and then renames it.
// One thread owns each NormalForms.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "search/layout.hpp"
#include "system/rule_system.hpp"
#include "verify/reduce/confluence/eager_deliveries.hpp"
#include "verify/reduce/symmetry/representatives.hpp"

namespace riffle::verify {

// How a state became its normal form.
struct Rewriting {
  system::State state;
  std::vector<NodeSteps::Message> deliveries;
  Renaming renaming;  // after them
};

class NormalForms {
 public:
  // Without a Confluence, it only renames.
  NormalForms(system::Fields& fields, const SymmetryGroup& group, Confluence* confluence, system::Coverage& coverage);

  // As search::Observer::rewrite(). The source is a normal form, or null.
  void rewrite(const search::Word* source, std::span<search::Word* const> targets, search::Layout& layout);
  // The same on plain states.
  Rewriting of(const system::State* source, const system::State& target);

  // As search::Observer::reduce(). Twins that are alike in a state have steps that are renamings of each other, and
  // only those of the first are kept.
  void drop_twins_steps(search::Packed state, std::span<system::Label> labels, const system::RuleSystem& rules);

  // A hash of the state's content, which is the same on every run.
  std::uint64_t digest(search::Packed state);

 private:
  void unpack(search::Packed state);
  bool normalise(bool is_initial, std::vector<NodeSteps::Message>* log);

  system::Fields& fields_;
  bool renames_;
  Representatives representatives_;
  std::optional<EagerDeliveries> deliveries_;
  DraftState state_;
  std::vector<bool> has_twin_;
};

}  // namespace riffle::verify
