// LTL under fairness. An automaton's transition becomes a few arcs of a product: the steps that agree on each did(...)
// go together, from the states in which the transition's guard then holds.
#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "verify/plan/fairness.hpp"
#include "verify/symbolic/analysis.hpp"

namespace riffle::verify::symbolic {
namespace {

using Deed = std::vector<Truth>;  // of each did(...)
using Chosen = std::vector<bool>;

constexpr std::size_t rank_of_a_lasso = std::numeric_limits<std::size_t>::max();

class Liveness {
 public:
  Liveness(Space& space, const Translation& translation, const Chosen& recurrent,
           const std::function<Set(const eval::Condition&)>& where)
      : space_(space),
        reachable_(space.graph.reachable),
        terms_(translation.terms),
        recurrent_(recurrent),
        no_deed_(terms_.dids().size(), Truth::no) {
    std::ranges::transform(terms_.conditions(), std::back_inserter(conditions_), where);
    const FairnessLines lines = fairness_in_force(*space.pass.program);
    const Events& events = space.events;
    std::map<FairnessDemand, std::set<const Event*>> served;
    for (std::size_t index = 0; const Event& event : events.all) {
      const system::Action& action = events.action(event.action);
      Deed deed;
      for (const eval::Did& did : terms_.dids()) {
        deed.push_back(action.is(did) ? Truth::yes : Truth::no);
      }
      if (space.steps->chosen()[index]) {
        deeds_.try_emplace(deed, events.all.size()).first->second[index] = true;
        for (const FairnessDemand& demand : event.is_step() ? demands_served(lines, action) : no_demands) {
          served[demand].insert(&event);
        }
      }
      ++index;
    }
    for (const auto& [demand, own] : served) {
      const EventTest serves = [&own = own](const Event& event) { return own.contains(&event); };
      fairness_.push_back({Steps(space.graph, serves).chosen(), space.graph.turns.enabling(serves), demand.strong});
    }
    resting_ = reachable_ - space.graph.turns.enabling([&](const Event& event) {
      return event.is_step() && (!event.lazy || !demands_served(lines, events.action(event.action)).empty());
    });
  }

  bool ever_holds(TermId proposition) {
    if (!terms_[proposition].reads_step) {
      return !holds(proposition, no_deed_).empty();
    }
    const Positions anywhere{reachable_};
    return resting_.meets(holds(proposition, no_deed_)) ||
           !is_empty(before(arcs({{proposition}}, 0, space_.steps->chosen()), anywhere, anywhere));
  }

  // Sets `violated` if the automaton accepts a fair run.
  Finding search(const Automaton& automaton, const std::vector<bool>& lost, bool ranked) {
    const ProductArcs all = arcs(automaton, std::nullopt, space_.steps->chosen());
    Positions start(automaton.size());
    start[0] = space_.initial;
    const Positions reached = forward(all, start, reachable_);
    Finding finding;
    const auto found = [&](Positions goal, const auto& then) {
      finding.violated = true;
      finding.rank = rank_of_a_lasso;
      finding.show = [all, reached, goal = std::move(goal), then](Walk& walk) {
        walk.reach(all, goal, reached);
        then(walk);
      };
      return finding;
    };
    if (const Positions bad = too_late(automaton, lost, reached); !is_empty(bad)) {
      found(bad, [](Walk&) {});
      finding.rank = ranked ? distance(all, bad, reached) : 0;
      return finding;
    }
    if (const Positions core = at_rest(automaton, reached); !is_empty(core)) {
      return found(core, [](Walk& walk) {
        walk.trace.loop = walk.trace.steps.size();
        walk.trace.shortest = false;
      });
    }
    for (const std::vector<std::uint32_t>& component : automaton.accepting_components(space_.limits)) {
      Positions within(automaton.size());
      for (const std::uint32_t at : component) {
        within[at] = reached[at];
      }
      const ProductArcs cyclic = arcs(automaton, component, recurrent_);
      std::vector<Requirement> requirements = promises(automaton, [&](const Transition& transition, auto from) {
        return std::ranges::contains(component, from) ? arcs(transition, from, recurrent_) : ProductArcs();
      });
      for (const auto& [chosen, enabled, strong] : fairness_) {
        requirements.push_back({arcs(automaton, component, both(chosen, recurrent_)), enabled, strong});
      }
      if (const Positions core = fair_core(cyclic, requirements, within); !is_empty(core)) {
        return found(core, [cyclic, requirements, core](Walk& walk) { walk.circle(cyclic, requirements, core); });
      }
    }
    return finding;
  }

 private:
  struct FairnessSet {
    Chosen chosen;
    Set enabled;
    bool strong = false;
  };

  static inline const std::vector<FairnessDemand> no_demands;

  Set holds(TermId proposition, const Deed& deed) {
    const Term& term = terms_[proposition];
    if (term.op == Term::Op::did) {
      return deed[term.atom] == (term.positive ? Truth::yes : Truth::no) ? reachable_ : Set();
    }
    if (term.op == Term::Op::condition) {
      return term.positive ? conditions_[term.atom] : reachable_ - conditions_[term.atom];
    }
    if (term.op == Term::Op::conjunction) {
      return all_hold(term.operands, deed);
    }
    Set states;
    for (const TermId operand : term.operands) {
      states |= holds(operand, deed);
    }
    return states;
  }

  Set all_hold(std::span<const TermId> propositions, const Deed& deed) {
    Set states = reachable_;
    for (const TermId proposition : propositions) {
      states &= holds(proposition, deed);
    }
    return states;
  }

  ProductArcs arcs(const Transition& transition, std::uint32_t from, const Chosen& among) {
    std::vector<std::pair<Set, Chosen>> groups;
    for (const auto& [deed, own] : deeds_) {
      const Chosen chosen = both(own, among);
      if (const Set sources = !std::ranges::contains(chosen, true) ? Set() : all_hold(transition.guard, deed);
          !sources.empty()) {
        auto group = std::ranges::find(groups, sources, &std::pair<Set, Chosen>::first);
        Chosen& joined = group == groups.end() ? groups.emplace_back(sources, chosen).second : group->second;
        joined = either(joined, chosen);
      }
    }
    ProductArcs made;
    for (const auto& [sources, chosen] : groups) {
      std::shared_ptr<Steps>& steps = steps_[chosen];
      steps = steps ? steps : std::make_shared<Steps>(space_.graph, chosen);
      made.push_back({from, transition.target, sources, steps});
    }
    return made;
  }

  ProductArcs arcs(const Automaton& automaton, const std::optional<std::vector<std::uint32_t>>& component,
                   const Chosen& among) {
    const auto inside = [&](std::uint32_t at) { return !component || std::ranges::contains(*component, at); };
    ProductArcs made;
    for (std::uint32_t from = 0; from < automaton.size(); ++from) {
      for (const Transition& transition : automaton[from]) {
        if (inside(from) && inside(transition.target)) {
          std::ranges::move(arcs(transition, from, among), std::back_inserter(made));
        }
      }
    }
    return made;
  }

  // For each promise, the arcs that do not put it off.
  std::vector<Requirement> promises(const Automaton& automaton,
                                    const std::function<ProductArcs(const Transition&, std::uint32_t)>& arcs_of) {
    Promises made = 0;
    for (std::uint32_t from = 0; from < automaton.size(); ++from) {
      for (const Transition& transition : automaton[from]) {
        made |= transition.promises;
      }
    }
    std::vector<Requirement> requirements;
    for (; made != 0; made &= made - 1) {
      const Promises promise = made & ~(made - 1);
      const auto recurrence = std::ranges::find(automaton.recurrences(), promise, &Automaton::Recurrence::promise);
      ProductArcs& keeping = requirements.emplace_back(Requirement{{}, reachable_}).arcs;
      for (std::uint32_t from = 0; from < automaton.size(); ++from) {
        for (Transition transition : automaton[from]) {
          if ((transition.promises & promise) != 0 && recurrence != automaton.recurrences().end()) {
            transition.guard.push_back(recurrence->proposition);
          } else if ((transition.promises & promise) != 0) {
            continue;
          }
          std::ranges::move(arcs_of(transition, from), std::back_inserter(keeping));
        }
      }
    }
    return requirements;
  }

  // Where a run is accepted whichever step comes next, and whatever follows.
  Positions too_late(const Automaton& automaton, const std::vector<bool>& lost, const Positions& reached) {
    Positions bad(automaton.size());
    for (std::uint32_t from = 0; from < automaton.size(); ++from) {
      for (const Transition& transition : automaton[from]) {
        if (lost[transition.target]) {
          bad[from] |= reached[from] & all_hold(transition.guard, Deed(no_deed_.size(), Truth::unknown));
        }
      }
    }
    return bad;
  }

  // Where a run is accepted if it stays for ever, and may.
  Positions at_rest(const Automaton& automaton, const Positions& reached) {
    const auto staying = [&](const Transition& transition, std::uint32_t from) {
      return ProductArcs{{from, transition.target, resting_ & all_hold(transition.guard, no_deed_)}};
    };
    ProductArcs all;
    for (std::uint32_t from = 0; from < automaton.size(); ++from) {
      for (const Transition& transition : automaton[from]) {
        all.push_back(staying(transition, from)[0]);
      }
    }
    Positions core = fair_core(all, promises(automaton, staying), Positions(automaton.size(), resting_));
    std::ranges::transform(core, reached, core.begin(), std::bit_and());
    return core;
  }

  std::size_t distance(ProductArcs arcs, const Positions& goal, const Positions& within) const {
    for (ProductArc& arc : arcs) {
      arc.steps = std::make_shared<Steps>(space_.graph, arc.steps->chosen(), one_each);
    }
    return (backward(arcs, goal, within)[0] & space_.initial).least_weight().value();
  }

  Space& space_;
  const Set& reachable_;
  const NormalForm& terms_;
  const Chosen& recurrent_;
  Deed no_deed_;
  std::vector<Set> conditions_;
  std::map<Deed, Chosen> deeds_;
  std::vector<FairnessSet> fairness_;
  Set resting_;
  std::map<Chosen, std::shared_ptr<Steps>> steps_;
};

}  // namespace

void conclude_liveness(Space& space, const Translation& translation, const std::vector<bool>& recurrent,
                       const std::function<Set(const eval::Condition&)>& where, bool ranked,
                       std::vector<Finding>& findings) {
  if (space.any_cut()) {
    throw NoSymbolicForm{"runs are cut off, and there is an ltl claim"};
  }
  Liveness liveness(space, translation, recurrent, where);
  for (const auto& [point, proposition] : translation.propositions) {
    if (!space.coverage.has(point) && liveness.ever_holds(proposition)) {
      space.coverage.add(point);
    }
  }
  for (std::size_t index = 0; index < translation.meanings.size(); ++index) {
    const Translation::Meaning& meaning = translation.meanings[index];
    Finding& known = findings[meaning.claim_case];
    if (meaning.premise ? space.coverage.has(*meaning.premise) : known.violated && !ranked) {
      continue;
    }
    Finding finding = liveness.search(translation.automata[index], meaning.lost, ranked && !meaning.premise);
    if (finding.violated && meaning.premise) {
      space.coverage.add(*meaning.premise);
    } else if (finding.violated && (!known.violated || finding.rank < known.rank)) {
      known = std::move(finding);
    }
  }
}

}  // namespace riffle::verify::symbolic
