#include "verify/reduce/confluence/node_steps.hpp"

#include <algorithm>
#include <optional>

namespace riffle::verify {

std::span<const NodeSteps::Outcome> NodeSteps::fill(Local local, Trigger trigger) {
  using Kind = eval::Trigger::Kind;
  reference_.check_limits();
  const system::Environment& environment = reference_.environment();
  const system::Budgets budgets = reference_.budgets_for(node_, environment.budgets);
  const system::NodeState before = state(local);
  std::vector<Outcome> list;
  const auto add = [&](const eval::Outcome& outcome, std::optional<system::Fault> crash) {
    std::vector<lang::EventName> names{outcome.name};
    names.append_range(outcome.marks);
    Outcome& added = list.emplace_back(Outcome{.failed = outcome.failure != nullptr,
                                               .label = labels_.intern({std::move(names), outcome.lazy}),
                                               .points = points_.intern(outcome.points)});
    added.local = added.failed ? local : number(reference_.after(before, outcome, crash));
    for (const eval::Parcel& parcel : outcome.sends) {
      added.sends.push_back({reference_.channel_of(parcel), parcel.message});
    }
  };
  const auto run = [&](eval::Trigger cause) {
    cause.checkpoints = environment.needs_checkpoints();
    std::vector<eval::Outcome> outcomes;
    reference_.machine().step(node_, before.local, cause, {}, outcomes);
    for (const eval::Outcome& outcome : outcomes) {
      add(outcome, {});
      for (const system::Interruption& interruption : system::interruptions(outcome, budgets)) {
        add(interruption.outcome, interruption.crash);
      }
    }
  };

  const bool crashed = eval::Machine::crashed(before.local);
  if (trigger != own) {
    run(reference_.delivery(message(trigger).channel, message(trigger).value));
    // A crashed node discards it. Where a message stays anyway, not to take it is to take it in vain.
    if (crashed || (list.empty() && !consumes(environment.order))) {
      list.push_back({.local = local, .label = labels_.intern({}), .points = points_.intern({})});
    }
  } else {
    run({before.restarting ? Kind::restart : Kind::unprompted});
    if (reference_.times_out_freely(node_)) {
      run({Kind::timeout});
    }
    for (const system::Fault fault : {system::crash_stop, system::crash_restart}) {
      if (budgets[fault] != 0 && !crashed) {
        add({.local = before.local}, fault);
      }
    }
  }
  table_.resize(std::max<std::size_t>(table_.size(), local + 1));
  table_[local].resize(std::max<std::size_t>(table_[local].size(), trigger + 1));
  lists_.push_back(std::move(list));
  table_[local][trigger] = static_cast<std::uint32_t>(lists_.size());
  return lists_.back();
}

}  // namespace riffle::verify
