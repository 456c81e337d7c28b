// Opens a family as `riffle check` would, for the targets that read instances.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "eval/machine.hpp"
#include "fuzz.hpp"
#include "verify/plan/plan.hpp"

namespace riffle::fuzz {

inline void try_options(const std::vector<lang::Setting>& options) {
  static const auto program = std::make_shared<const lang::Program>(
      lang::compile("param k = 2\nparam b = false\nparam e: {x, y} = x\nparam s = {1}\nparam l = [(1, true)]\n"
                    "process Node { var v = id\n lazy action beat { v = k } }",
                    "no_deadlock"));
  constexpr int groups = 3;
  constexpr eval::NodeId most_nodes = 32;
  const verify::Plan plan = verify::make_plans({program}, {.overrides = options}).front();
  system::describe_network(plan.environment);
  system::describe_timing(plan.environment);
  const instance::Family family = instance::open_family(*program, plan.request);
  for (int i = 0; i < groups; ++i) {
    const std::optional<instance::Group> group = family.next();
    if (!group || group->instance.size() > most_nodes) return;
    instance::describe(group->instance);
    const eval::Machine machine(*program, group->instance, plan.parameters.on(group->instance));
  }
}

}  // namespace riffle::fuzz
