#include "verify/reduce/soundness.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace riffle::verify {
namespace {

using lang::ClaimTraits;

// No fault reads or invents what a message holds. Slicing rests on that, and so does trying only the orders of ids.
static_assert(system::fault_names.size() == 4, "see whether may_slice, may_ignore_ids and id_numbers.cpp still hold");

std::optional<std::string> why_network_couples(const system::Environment& environment) {
  // The others matter only with a clock, with timeouts or with crashes.
  const auto& [order, budgets, instant, clocked, delay, gap, throttles, perfect_timeouts, write_ahead] = environment;
  if (clocked || instant) {
    return "time is shared by all nodes";
  }
  if (budgets != system::Budgets{} || !consumes(order)) {
    return "the network has faults or keeps messages";
  }
  if (!throttles.empty()) {
    return "the search is cut off by a throttle";
  }
  return {};
}

std::optional<std::string> why_role_couples(const lang::Role& role) {
  // The others describe steps that read and change their own node alone.
  const auto& [name, variables, reads_inbox, reads_others, has_timeout, has_round, has_urgent_step, has_lazy_action,
               replies, polls, has_ghost, has_run_and_end, own_steps, label, highlight] = role;
  if (reads_others || reads_inbox) {
    return "nodes look at each other or at their inboxes";
  }
  if (has_timeout || has_round) {
    return "the model has timeouts or rounds";
  }
  return {};
}

bool survives_reordering(const ClaimCase& claim_case) {
  const ClaimTraits::Reordering reordering = lang::traits_of(claim_case.kind).reordering;
  return !claim_case.uses_can &&
         (reordering == ClaimTraits::Reordering::keeps ||
          (reordering == ClaimTraits::Reordering::keeps_without_until && !claim_case.what.condition));
}

}  // namespace

std::optional<std::string> why_not_partial_order(const Pass& pass, const system::Environment& environment,
                                                 std::span<const ClaimCase> claim_cases, bool watches_channels) {
  const lang::Program& program = *pass.program;
  if (auto reason = why_network_couples(environment)) {
    return reason;
  }
  if (!program.cutoffs.empty()) {
    return "the search is cut off by a bound of the spec";
  }
  for (const lang::Role& role : program.roles) {
    if (auto reason = why_role_couples(role)) {
      return reason;
    }
  }
  if (watches_channels) {
    return "an invariant reads the channels";
  }
  for (const ClaimCase& claim_case : claim_cases) {
    if (!survives_reordering(claim_case)) {
      return fmt::format("it could change the verdict on '{}'", program.claims[claim_case.claim].name);
    }
  }
  return {};
}

// Where channels are sets, messages that differ only in a dropped field become one, and whatever counts them can tell.
bool may_slice(const Plan& plan) {
  // The others do not look at what a message holds. Such a network has no clock.
  const auto& [order, budgets, instant, clocked, delay, gap, throttles, perfect_timeouts, write_ahead] =
      plan.environment;
  return plan.request.reduce && (consumes(order) || (budgets == system::Budgets{} && throttles.empty()));
}

// A node that restarts looks up whether it is an initiator.
bool initiators_are_state(const lang::Program& program, const system::Environment& environment) {
  return !program.dependence.initiators && environment.budgets[system::crash_restart] == 0;
}

bool may_unite_initiator_sets(const Pass& pass) {
  const auto provable = [&](std::uint32_t claim) {
    return lang::traits_of(pass.program->claims[claim].kind).on_union == ClaimTraits::Union::proves_each;
  };
  return pass.plan->request.reduce && pass.plan->engine != EngineKind::random &&
         initiators_are_state(*pass.program, pass.plan->environment) && std::ranges::all_of(pass.claims, provable);
}

bool may_ignore_ids(const Pass& pass) { return pass.plan->request.reduce && !pass.program->dependence.ids; }

}  // namespace riffle::verify
