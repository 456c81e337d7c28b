#include "verify/ltl/automaton.hpp"

#include <algorithm>
#include <map>

#include "search/components.hpp"

namespace riffle::verify {
namespace {

using Op = Term::Op;
using TermSet = std::vector<TermId>;  // sorted

struct TooLarge {};

// One way to satisfy a formula: what holds now, and what must hold from the next position on.
struct Choice {
  TermSet now;
  TermSet later;
  Promises promises = 0;

  [[nodiscard]] bool asks_no_more_than(const Choice& other) const {
    return (promises & ~other.promises) == 0 && std::ranges::includes(other.now, now) &&
           std::ranges::includes(other.later, later);
  }
};
using Choices = std::vector<Choice>;

TermSet unite(const TermSet& a, const TermSet& b) {
  TermSet result;
  std::ranges::set_union(a, b, std::back_inserter(result));
  return result;
}

void offer(Choices& choices, Choice choice) {
  if (std::ranges::any_of(choices, [&](const Choice& known) { return known.asks_no_more_than(choice); })) {
    return;
  }
  std::erase_if(choices, [&](const Choice& known) { return choice.asks_no_more_than(known); });
  choices.push_back(std::move(choice));
  if (choices.size() > Automaton::most_choices) {
    throw TooLarge{};
  }
}

Choices either(Choices a, const Choices& b) {
  for (const Choice& choice : b) {
    offer(a, choice);
  }
  return a;
}

}  // namespace

// A state is the set of formulas that the rest of the run must satisfy.
class Automaton::Tableau {
 public:
  Tableau(Automaton& automaton, const search::Limits& limits)
      : automaton_(automaton), terms_(*automaton.terms_), limits_(limits) {}

  void build(TermId formula) {
    state_for(terms_.split(Op::conjunction, formula));
    for (std::size_t count = 0; automaton_.size() < states_.size();) {
      std::vector<Transition> transitions;
      for (Choice& choice : all_of(states_[automaton_.size()])) {
        transitions.push_back({std::move(choice.now), state_for(choice.later), choice.promises});
      }
      count += transitions.size();
      if (states_.size() > most_states || count > most_transitions) {
        throw TooLarge{};
      }
      automaton_.transitions_.push_back(std::move(transitions));
    }
  }

 private:
  // The right side of a release is expanded with it, so a state need not name that too.
  std::uint32_t state_for(const TermSet& formulas) {
    TermSet state = formulas;
    for (const TermId formula : formulas) {
      if (terms_[formula].op == Op::release) {
        for (const TermId implied : terms_.split(Op::conjunction, terms_[formula].operands[1])) {
          std::erase(state, implied);
        }
      }
    }
    const auto [place, added] = numbers_.emplace(state, static_cast<std::uint32_t>(states_.size()));
    if (added) {
      states_.push_back(std::move(state));
    }
    return place->second;
  }

  Choices both(const Choices& a, const Choices& b) {
    Choices result;
    for (const Choice& first : a) {
      limits_.check();
      for (const Choice& second : b) {
        const auto contradicted = [&](TermId term) {
          return std::ranges::any_of(second.now, [&](TermId other) { return terms_.opposite(term, other); });
        };
        if (std::ranges::none_of(first.now, contradicted)) {
          offer(result,
                {unite(first.now, second.now), unite(first.later, second.later), first.promises | second.promises});
        }
      }
    }
    return result;
  }

  Choices all_of(const TermSet& formulas) {
    Choices result(1);
    for (const TermId formula : formulas) {
      result = both(result, expansion(formula));
    }
    return result;
  }

  Promises new_promise() {
    if (eventualities_ == most_eventualities) {
      throw TooLarge{};
    }
    return Promises{1} << eventualities_++;
  }

  const Choices& expansion(TermId formula) {
    const auto known = expansions_.find(formula);
    return known != expansions_.end() ? known->second : expansions_.emplace(formula, expand(formula)).first->second;
  }

  Choices expand(TermId formula) {
    const Term& term = terms_[formula];
    if (!term.temporal) {
      if (formula == NormalForm::falsity) {
        return {};
      }
      return {{.now = terms_.split(Op::conjunction, formula)}};
    }
    if (term.op == Op::conjunction) {
      return all_of(term.operands);
    }
    if (term.op == Op::next) {
      return {{.later = terms_.split(Op::conjunction, term.operands[0])}};
    }
    if (term.op == Op::disjunction) {
      Choices result;
      for (const TermId operand : term.operands) {
        result = either(std::move(result), expansion(operand));
      }
      return result;
    }
    const TermId left = term.operands[0];
    const TermId right = term.operands[1];
    if (term.op == Op::until) {
      const Choices again{{.later = {formula}, .promises = new_promise()}};
      const Choices waiting = both(expansion(left), again);
      return either(expansion(right), waiting);
    }
    if (const Term& inner = terms_[right]; left == NormalForm::falsity && inner.op == Op::until &&
                                           inner.operands[0] == NormalForm::truth &&
                                           !terms_[inner.operands[1]].temporal) {
      automaton_.recurrences_.push_back({new_promise(), inner.operands[1]});
      return {{.later = {formula}, .promises = automaton_.recurrences_.back().promise}};
    }
    const Choices released_or_again = either(expansion(left), {{.later = {formula}}});
    return both(expansion(right), released_or_again);
  }

  Automaton& automaton_;
  const NormalForm& terms_;
  const search::Limits& limits_;
  std::vector<TermSet> states_;
  std::map<TermSet, std::uint32_t> numbers_;
  std::map<TermId, Choices> expansions_;
  std::size_t eventualities_ = 0;
};

std::optional<Automaton> Automaton::of(const NormalForm& terms, TermId formula, const search::Limits& limits) try {
  Automaton automaton(terms);
  Tableau(automaton, limits).build(formula);
  return automaton;
} catch (const TooLarge&) {
  return {};
}

bool Automaton::reads_step(const Transition& transition) const {
  return std::ranges::any_of(transition.guard, [&](TermId term) { return (*terms_)[term].reads_step; });
}

Promises Automaton::put_off(const Transition& transition, Letter letter) const {
  Promises promises = transition.promises;
  for (const Recurrence& recurrence : recurrences_) {
    if ((promises & recurrence.promise) != 0 && terms_->holds(recurrence.proposition, letter)) {
      promises &= ~recurrence.promise;
    }
  }
  return promises;
}

// Of the transitions for which promises_of(transition) has a value. Calls report(members, accepting, targets) for each
// component after all that it leads to.
void Automaton::for_each_component(const search::Limits& limits, const auto& promises_of, const auto& report) const {
  std::vector<std::vector<search::Edge>> edges(size());
  std::vector<Promises> promises;  // by label
  for (std::uint32_t state = 0; state < size(); ++state) {
    for (const Transition& transition : transitions_[state]) {
      if (const std::optional<Promises> made = promises_of(transition)) {
        edges[state].push_back({transition.target, static_cast<system::Label>(promises.size())});
        promises.push_back(*made);
      }
    }
  }
  search::Components components(size(), limits);
  const auto edges_of = [&](std::uint32_t state) { return std::span<const search::Edge>(edges[state]); };
  for (std::uint32_t root = 0; root < size(); ++root) {
    components.search(root, edges_of, search::all_edges, [&](std::span<const std::uint32_t> members) {
      Promises never_kept = all_promises;
      std::vector<std::uint32_t> targets;
      for (const std::uint32_t member : members) {
        for (const search::Edge& edge : edges[member]) {
          never_kept &= components.together(member, edge.target) ? promises[edge.label] : all_promises;
          targets.push_back(edge.target);
        }
      }
      report(members, never_kept == 0, targets);
    });
  }
}

std::vector<std::vector<std::uint32_t>> Automaton::accepting_components(const search::Limits& limits) const {
  Promises recurrent = 0;
  for (const Recurrence& recurrence : recurrences_) {
    recurrent |= recurrence.promise;
  }
  std::vector<std::vector<std::uint32_t>> result;
  for_each_component(
      limits, [&](const Transition& transition) { return std::optional(transition.promises & ~recurrent); },
      [&](std::span<const std::uint32_t> members, bool accepting, const auto& /*targets*/) {
        if (accepting) {
          result.emplace_back(members.begin(), members.end());
        }
      });
  return result;
}

std::vector<bool> Automaton::accepts_for_ever(Letter letter, const search::Limits& limits) const {
  std::vector<bool> result(size());
  for_each_component(
      limits,
      [&](const Transition& transition) {
        return allows(transition, letter) ? std::optional(put_off(transition, letter)) : std::nullopt;
      },
      [&](std::span<const std::uint32_t> members, bool accepting, const std::vector<std::uint32_t>& targets) {
        const bool accepts = accepting || std::ranges::any_of(targets, [&](auto to) -> bool { return result[to]; });
        for (const std::uint32_t member : members) {
          result[member] = accepts;
        }
      });
  return result;
}

}  // namespace riffle::verify
