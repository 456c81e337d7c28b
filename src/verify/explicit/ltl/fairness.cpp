#include "verify/explicit/ltl/fairness.hpp"

#include <map>

#include "verify/plan/fairness.hpp"

namespace riffle::verify {

FairnessSets::FairnessSets(const StateSpace& space, Cuts cuts)
    : ignored_(system::label_optional | (cuts == Cuts::excuse ? system::label_cut : 0)),
      of_action_(space.rule_system.action_count()) {
  const FairnessLines lines = fairness_in_force(*space.pass.program);
  std::map<FairnessDemand, FairnessSet> numbers;
  for (std::uint32_t number = 1; number < of_action_.size(); ++number) {
    for (const FairnessDemand& demand : demands_served(lines, space.rule_system.action(number))) {
      const auto [place, added] = numbers.emplace(demand, static_cast<FairnessSet>(size()));
      if (added) {
        strong_.push_back(demand.strong);
      }
      of_action_[number].push_back(place->second);
    }
  }
}

}  // namespace riffle::verify
