#include "verify/futures.hpp"

#include <algorithm>

namespace riffle::verify {
namespace {

using eval::Formula;
using lang::ClaimKind;
using search::has_bit;
using search::set_bit;
using search::Word;
using search::word_bits;
using search::words_for;

bool same_goal(const Formula& a, const Formula& b) {
  return a.op == b.op && a.condition == b.condition && a.did == b.did;
}

}  // namespace

Futures::Futures(Space& space) : space_(&space), components_(std::make_shared<search::Condensation>()) {
  for (const Obligation& obligation : space.obligations) {
    if (obligation.uses_can) {
      add_goals(obligation.what.formula);
      if (obligation.what.condition) {
        add_goals(*obligation.what.condition);
      }
    }
  }
  if (!goals_.empty()) {
    can_ = possible(goals_);
    words_ = words_for(goals_.size());
  }
}

void Futures::add_goals(const Formula& formula) {
  if (formula.op == Formula::Op::condition) {
    add_goals(formula.condition);
  }
  for (const Formula& operand : formula.operands) {
    add_goals(operand);
  }
}

void Futures::add_goals(const eval::Condition& condition) {
  for (const Formula& goal : eval::goals(space_->machine, condition)) {
    if (std::ranges::none_of(goals_, [&](const Formula& known) { return same_goal(known, goal); })) {
      goals_.push_back(goal);
    }
  }
}

Question Futures::question(const eval::Condition& condition) const {
  // An Unevaluable asks the question again, after the analysis that threw it is gone.
  Question result{.copy = std::make_shared<const eval::Condition>(condition)};
  result.condition = result.copy.get();
  for (const Formula& goal : eval::goals(space_->machine, condition)) {
    const auto known = std::ranges::find_if(goals_, [&](const Formula& other) { return same_goal(other, goal); });
    result.goals.push_back(static_cast<std::uint32_t>(known - goals_.begin()));
  }
  return result;
}

std::span<const Truth> Futures::ask(const std::shared_ptr<Conditions>& conditions, StateId state,
                                    unsigned member) const {
  const auto answer = [member](const Futures& futures, Conditions& asked, StateId at) {
    return asked({futures.space_->explorer.state(at, member),
                  {},
                  futures.words_ == 0 ? std::span<const Word>() : futures.can(at)});
  };
  const std::span<const Truth> answers = answer(*this, *conditions, state);
  if (std::ranges::count(answers, Truth::failed) > 0) {
    throw Unevaluable{[self = *this, conditions, answer](StateId at) {
      return std::ranges::count(answer(self, *conditions, at), Truth::failed) > 0;
    }};
  }
  return answers;
}

// A component can reach what the components after it can, and what is true in it.
std::shared_ptr<search::Array<Word>> Futures::possible(const std::vector<Formula>& goals) const {
  const search::Graph& graph = space_->graph();
  const std::size_t words = words_for(goals.size());
  std::vector<Word> by_action(space_->tables.action_count() * words);
  std::vector<Question> questions;
  std::vector<std::size_t> asked;
  for (std::size_t bit = 0; bit < goals.size(); ++bit) {
    if (goals[bit].op == Formula::Op::condition) {
      questions.push_back(question(goals[bit].condition));
      asked.push_back(bit);
    }
    for (std::uint32_t action = 0; goals[bit].op == Formula::Op::did && action < space_->tables.action_count();
         ++action) {
      if (space_->tables.action(action).is(goals[bit].did)) {
        set_bit(&by_action[action * words], bit);
      }
    }
  }
  const auto conditions = std::make_shared<Conditions>(space_->conditions(std::move(questions)));
  auto result = std::make_shared<search::Array<Word>>(graph.size() * words, space_->limits);
  Word* table = result->begin();
  // What is already possible need not be asked again, unless the asking shows that a premise can be true.
  const bool ask_all = std::ranges::any_of(space_->pass.program->points, [&](const lang::Point& point) {
    return point.claim && std::ranges::count(space_->pass.claims, *point.claim) > 0;
  });
  const auto report = [&](std::span<const StateId> members) {
    Word* bits = &table[members[0] * words];
    for (std::size_t word = 0; word < words; ++word) {
      const Word all = ~Word{0} >> (word_bits - std::min<std::size_t>(word_bits, goals.size() - (word * word_bits)));
      Word found = 0;
      for (std::size_t i = 0; i < members.size() && (found & all) != all; ++i) {
        for (const Edge& edge : graph.edges[members[i]]) {
          found |= edge.target == no_state ? ~Word{0}
                                           : table[(edge.target * words) + word] |
                                                 by_action[((edge.label >> system::label_shift) * words) + word];
        }
      }
      bits[word] = found;
    }
    const bool open = std::ranges::any_of(asked, [&](std::size_t bit) { return ask_all || !has_bit(bits, bit); });
    for (std::size_t i = 0; open && i < members.size(); ++i) {
      const std::span<const Truth> answers = ask(conditions, members[i]);
      for (std::size_t j = 0; j < asked.size(); ++j) {
        if (answers[j] == Truth::yes) {
          set_bit(bits, asked[j]);
        }
      }
    }
    for (const StateId member : members.subspan(1)) {
      std::copy_n(bits, words, &table[member * words]);
    }
  };
  components_->for_each(graph, space_->limits, report);
  return result;
}

void Futures::conclude_recoverable(Findings& findings) const {
  std::vector<Formula> goals;
  std::vector<std::size_t> owners;
  for (std::size_t index = 0; const Obligation& obligation : space_->obligations) {
    if (obligation.kind == ClaimKind::recoverable && obligation.what.condition) {
      goals.push_back({Formula::Op::condition, *obligation.what.condition});
      owners.push_back(index);
    }
    ++index;
  }
  if (goals.empty()) {
    return;
  }
  const auto recovers = possible(goals);
  for (std::size_t bit = 0; bit < goals.size(); ++bit) {
    const auto hopeless = [recovers, bit, words = words_for(goals.size())](StateId state) {
      return !has_bit(&(*recovers)[state * words], bit);
    };
    if (const auto depth = least_depth(space_->graph(), hopeless)) {
      findings[owners[bit]] = {true, {}, *depth, [hopeless](Walker& walker) { walker.reach(hopeless); }};
    }
  }
}

void Futures::conclude(Findings& findings) const {
  conclude_recoverable(findings);
  for (std::size_t index = 0; index < findings.size(); ++index) {
    const Obligation& obligation = space_->obligations[index];
    const ClaimKind kind = obligation.kind;
    if (!obligation.uses_can || !obligation.what.condition || kind == ClaimKind::recoverable) {
      continue;
    }
    const auto conditions = std::make_shared<Conditions>(space_->conditions({question(*obligation.what.condition)}));
    const auto notable = [self = *this, conditions, kind](StateId state) {
      return (kind != ClaimKind::at_end || self.space_->graph().is_final(state)) &&
             (self.ask(conditions, state)[0] == Truth::yes) == (kind == ClaimKind::reachable);
    };
    const std::optional<std::size_t> depth = least_depth(space_->graph(), notable);
    findings[index].violated = depth.has_value() != (kind == ClaimKind::reachable);
    if (depth) {
      findings[index].rank = *depth;
      findings[index].show = [notable](Walker& walker) { walker.reach(notable); };
    }
  }
}

}  // namespace riffle::verify
