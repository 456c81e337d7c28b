#include "verify/explicit/ltl/fairness.hpp"

#include <map>
#include <tuple>

#include "verify/plan/fairness.hpp"

namespace riffle::verify {
namespace {

using system::EventKind;
using Strength = lang::Fairness::Strength;
using Subject = lang::Fairness::Subject;
using Line = FairnessLine;

}  // namespace

FairnessSets::FairnessSets(const StateSpace& space, Cuts cuts)
    : ignored_(system::label_optional | (cuts == Cuts::excuse ? system::label_cut : 0)),
      of_action_(space.rule_system.action_count()) {
  std::map<Line, Strength> lines = fairness_in_force(*space.pass.program);
  constexpr Line clock{Subject::nodes, 1};  // for rounds and ticks; no spec can write it
  lines[clock] = Strength::weak;
  std::map<std::pair<Line, std::uint32_t>, FairnessSet> numbers;
  for (std::uint32_t number = 1; number < of_action_.size(); ++number) {
    const auto serve = [&](Line line, std::uint32_t owner) {
      if (const auto known = lines.find(line); known != lines.end()) {
        const auto [place, added] = numbers.emplace(std::pair(line, owner), static_cast<FairnessSet>(size()));
        if (added) {
          strong_.push_back(known->second == Strength::strong);
        }
        of_action_[number].push_back(place->second);
      }
    };
    const system::Action& action = space.rule_system.action(number);
    if (action.kind == EventKind::round || action.kind == EventKind::tick) {
      serve(clock, static_cast<std::uint32_t>(action.kind));
    } else if (action.channel != system::no_channel) {
      serve({Subject::channels, 0}, action.channel);
    } else {
      serve({Subject::nodes, 0}, action.node);
    }
    for (const lang::EventName name : action.names) {
      serve({Subject::event, name}, action.node);
    }
  }
}

}  // namespace riffle::verify
