#include "instance/agents.hpp"

#include <memory>
#include <numeric>
#include <utility>

#include "instance/graph.hpp"

namespace riffle::instance {

Stream<Group> agent_groups(Stream<WeightedScenario> scenarios) {
  return map(
      std::move(scenarios), [common = eval::Instance(), shape = std::uint64_t{0}](WeightedScenario item) mutable {
        if (const auto n = static_cast<NodeId>(item.scenario.routes.size()); n != common.size()) {
          common.topology = std::make_shared<eval::Topology>(to_topology(complete_graph(n)));
          common.initiators.assign(n, true);
          common.ids.resize(n);
          std::ranges::iota(common.ids, 0);
        }
        Group group{.instance = common, .initiator_sets = {common.initiators}, .weight = item.weight, .shape = shape++};
        group.instance.scenario = std::make_shared<eval::Scenario>(std::move(item.scenario));
        return group;
      });
}

}  // namespace riffle::instance
