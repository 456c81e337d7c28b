#include "verify/explicit/can_reach.hpp"

#include <algorithm>
#include <array>

namespace riffle::verify {
namespace {

using eval::Formula;
using lang::ClaimKind;
using search::Word;

bool same_goal(const Formula& a, const Formula& b) {
  return a.op == b.op && a.condition == b.condition && a.did == b.did;
}

}  // namespace

CanReach::CanReach(StateSpace& space, Extent extent)
    : space_(&space), extent_(extent), components_(std::make_shared<search::Condensation>()) {
  for (const ClaimCase& claim_case : space.claim_cases) {
    if (claim_case.uses_can) {
      add_goals(claim_case.what.formula);
      if (claim_case.what.condition) {
        add_goals(*claim_case.what.condition);
      }
    }
  }
  unknown_.assign(Outlook::words_for(goals_.size()), Outlook::for_all(Outlook::cut));
  if (!goals_.empty() && extent != Extent::nothing) {
    can_ = outlooks(goals_, true);
  }
}

void CanReach::add_goals(const Formula& formula) {
  if (formula.op == Formula::Op::condition) {
    add_goals(formula.condition);
  }
  for (const Formula& operand : formula.operands) {
    add_goals(operand);
  }
}

void CanReach::add_goals(const eval::Condition& condition) {
  for (const Formula& goal : eval::goals(space_->machine, condition)) {
    if (std::ranges::none_of(goals_, [&](const Formula& known) { return same_goal(known, goal); })) {
      goals_.push_back(goal);
    }
  }
}

Question CanReach::question(const eval::Condition& condition) const {
  // An Unevaluable asks the question again, after the analysis that threw it is gone.
  Question result{.copy = std::make_shared<const eval::Condition>(condition)};
  result.condition = result.copy.get();
  for (const Formula& goal : eval::goals(space_->machine, condition)) {
    const auto known = std::ranges::find_if(goals_, [&](const Formula& other) { return same_goal(other, goal); });
    result.goals.push_back(static_cast<std::uint32_t>(known - goals_.begin()));
  }
  return result;
}

std::span<const Truth> CanReach::answers(PredicateCache& conditions, StateId state, unsigned member) const {
  const std::size_t words = unknown_.size();
  return conditions(
      {space_->explorer.state(state, member), {}, {can_ ? &(*can_)[state * words] : unknown_.data(), words}});
}

std::span<const Truth> CanReach::ask(const std::shared_ptr<PredicateCache>& conditions, StateId state,
                                     unsigned member) const {
  const std::span<const Truth> found = answers(*conditions, state, member);
  if (std::ranges::contains(found, Truth::failed)) {
    throw Unevaluable{[self = *this, conditions, member](StateId at) {
      return std::ranges::contains(self.answers(*conditions, at, member), Truth::failed);
    }};
  }
  return found;
}

// A component can reach what the components after it can, and what is true in it. Every state is asked, so that no
// error or premise is passed over. A goal of can(...) is asked about every node, so its errors count only once a claim
// reads it.
CanReach::Table CanReach::outlooks(const std::vector<Formula>& goals, bool for_can) const {
  const search::Graph& graph = space_->graph();
  const std::size_t words = Outlook::words_for(goals.size());
  std::vector<Word> by_action(space_->rule_system.action_count() * words);
  std::vector<Question> questions;
  std::vector<std::size_t> asked;
  for (std::size_t goal = 0; goal < goals.size(); ++goal) {
    if (goals[goal].op == Formula::Op::condition) {
      questions.push_back(question(goals[goal].condition));
      asked.push_back(goal);
    }
    for (std::uint32_t action = 0; goals[goal].op == Formula::Op::did && action < space_->rule_system.action_count();
         ++action) {
      if (space_->rule_system.action(action).is(goals[goal].did)) {
        Outlook::add(&by_action[action * words], goal, Outlook::reached);
      }
    }
  }
  const auto conditions = std::make_shared<PredicateCache>(space_->conditions(std::move(questions)));
  auto result = std::make_shared<search::Array<Word>>(graph.size() * words, space_->limits);
  Word* table = result->begin();
  const auto beyond = [&](const Edge& edge, std::size_t word) {
    if (edge.target == no_state) {
      const bool is_stop = edge.is_unexplored() && extent_ == Extent::whole;
      return Outlook::for_all(for_can && is_stop ? Outlook::reached : Outlook::cut);
    }
    return table[(edge.target * words) + word] | by_action[((edge.label >> system::label_shift) * words) + word];
  };
  const auto report = [&](std::span<const StateId> members) {
    Word* bits = &table[members[0] * words];
    for (const StateId member : members) {
      for (std::size_t word = 0; word < words; ++word) {
        for (const Edge& edge : graph.edges[member]) {
          bits[word] |= beyond(edge, word);
        }
      }
      if (asked.empty()) {
        continue;
      }
      constexpr std::array<Word, 4> bit_for{0, Outlook::reached, Outlook::cut, Outlook::fails};
      const std::span<const Truth> found = for_can ? answers(*conditions, member, 0) : ask(conditions, member);
      for (std::size_t i = 0; i < asked.size(); ++i) {
        Outlook::add(bits, asked[i], bit_for.at(static_cast<std::size_t>(found[i])));
      }
    }
    for (const StateId member : members.subspan(1)) {
      std::copy_n(bits, words, &table[member * words]);
    }
  };
  components_->for_each(graph, space_->limits, report);
  return result;
}

void CanReach::conclude_recoverable(Findings& findings) const {
  std::vector<Formula> goals;
  std::vector<std::size_t> owners;
  for (std::size_t index = 0; const ClaimCase& claim_case : space_->claim_cases) {
    if (claim_case.kind == ClaimKind::recoverable && claim_case.what.condition) {
      goals.push_back({Formula::Op::condition, *claim_case.what.condition});
      owners.push_back(index);
    }
    ++index;
  }
  if (goals.empty()) {
    return;
  }
  const Table table = outlooks(goals, false);
  for (std::size_t goal = 0; goal < goals.size(); ++goal) {
    const auto answers_with = [&](Truth answer) {
      return [table, goal, answer, words = Outlook::words_for(goals.size())](StateId state) {
        return Outlook::answer(&(*table)[state * words], goal) == answer;
      };
    };
    const auto hopeless = answers_with(Truth::no);
    if (const auto depth = least_depth(space_->graph(), hopeless)) {
      findings[owners[goal]] = {true, {}, *depth, [hopeless](TraceBuilder& builder) { builder.reach(hopeless); }};
    } else if (space_->explorer.any_cut() && least_depth(space_->graph(), answers_with(Truth::unknown))) {
      findings[owners[goal]].doubt = answer_is_cut;
    }
  }
}

void CanReach::conclude(Findings& findings) const {
  conclude_recoverable(findings);
  for (std::size_t index = 0; index < findings.size(); ++index) {
    const ClaimCase& claim_case = space_->claim_cases[index];
    const ClaimKind kind = claim_case.kind;
    if (!claim_case.uses_can || !claim_case.what.condition || kind == ClaimKind::recoverable) {
      continue;
    }
    const auto conditions =
        std::make_shared<PredicateCache>(space_->conditions({question(*claim_case.what.condition)}));
    std::vector<bool> notable(space_->graph().size());
    bool unknown = false;
    search::for_each_state(space_->graph().levels.all(), [&](StateId state) {
      if (kind != ClaimKind::at_end || space_->graph().is_final(state)) {
        const Truth answer = answers(*conditions, state, 0)[0];
        if (answer == Truth::failed) {
          throw Unevaluable{[self = *this, conditions, kind](StateId at) {
            return (kind != ClaimKind::at_end || self.space_->graph().is_final(at)) &&
                   self.answers(*conditions, at, 0)[0] == Truth::failed;
          }};
        }
        notable[state] = answer == (kind == ClaimKind::reachable ? Truth::yes : Truth::no);
        unknown |= answer == Truth::unknown;
      }
    });
    const auto is_notable = [notable = std::move(notable)](StateId state) -> bool { return notable[state]; };
    Finding& finding = findings[index];
    if (const std::optional<std::size_t> depth = least_depth(space_->graph(), is_notable)) {
      finding.violated = kind != ClaimKind::reachable;
      finding.rank = *depth;
      finding.show = [is_notable](TraceBuilder& builder) { builder.reach(is_notable); };
    } else if (unknown) {
      finding.doubt = answer_is_cut;
    } else {
      finding.violated = kind == ClaimKind::reachable;
    }
  }
}

}  // namespace riffle::verify
