// The engine, set up for some claims on one instance or on several that differ only in their initiators.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "search/explorer.hpp"
#include "system/tables.hpp"
#include "verify/conditions.hpp"
#include "verify/plan.hpp"

namespace riffle::verify {

using search::Edge;
using search::no_state;
using search::StateId;

// The claims of a check that one search can decide.
struct Pass {
  const Plan* plan = nullptr;
  std::shared_ptr<const lang::Program> program;  // the plan's, or a slice of it
  bool with_clock = false;
  std::vector<std::uint32_t> claims;

  [[nodiscard]] bool sliced() const { return program != plan->program; }
};

// A claim for one binding of its `for`.
struct Obligation {
  std::uint32_t claim = 0;
  std::uint32_t case_index = 0;
  lang::ClaimKind kind = lang::ClaimKind::invariant;
  bool uses_can = false;
  eval::Case what;
};

// Obligations that are decided state by state, during the search.
struct Checklist {
  std::vector<Question> questions;
  std::vector<std::size_t> obligations;  // for the first questions; any further ones are cutoffs
};

struct Space {
  Space(const Pass& pass, const eval::Instance& instance, search::Team& team, const search::Limits& limits);

  [[nodiscard]] const search::Graph& graph() const { return explorer.graph(); }
  [[nodiscard]] const system::Action& action(const Edge& edge) const { return tables.action_of(edge.label); }
  [[nodiscard]] Conditions conditions(std::vector<Question> questions) {
    return {tables.fields(), std::move(questions), coverage};
  }
  // A search from `starts`, none of which may fail.
  [[nodiscard]] search::Search new_search();

  const Pass& pass;
  search::Team& team;
  const search::Limits& limits;
  eval::Machine machine;
  system::World world;

  std::vector<Obligation> obligations;
  std::vector<eval::Condition> cutoffs;
  Checklist on_states;  // invariants and reachability, then `stop` lines
  Checklist on_finals;
  Checklist on_steps;
  Checklist constraints;
  bool needs_graph = false;
  bool graded_suffices = true;  // only termination needs it, and a graded system has no cycle

  system::Coverage coverage;
  system::Tables tables;
  search::Explorer explorer;
  std::vector<system::Starts> starts;  // of each initiator set; one after another, parallel to Explorer::initial()

 private:
  system::Watch sort_obligations();
};

}  // namespace riffle::verify
