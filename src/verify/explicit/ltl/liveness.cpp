#include "verify/explicit/ltl/liveness.hpp"

#include <algorithm>
#include <limits>
#include <ranges>

#include "verify/explicit/ltl/lasso.hpp"
#include "verify/explicit/ltl/product_paths.hpp"

namespace riffle::verify {
namespace {

// The findings share it, to make their traces.
struct Inquiry {
  Inquiry(StateSpace& space, const CanReach& can_reach, std::shared_ptr<const Translation> formulas)
      : translation(std::move(formulas)),
        letters(space, can_reach, translation->terms),
        product(space, letters, translation->automata),
        fairness_sets(space, FairnessSets::Cuts::oblige),
        runs{space, letters, translation->automata, product, fairness_sets, cyclic} {}

  std::shared_ptr<const Translation> translation;
  Letters letters;
  Product product;
  FairnessSets fairness_sets;
  std::vector<bool> cyclic;
  Runs runs;

  // Whether the automaton can go from `at` to one of these states, on this letter.
  [[nodiscard]] bool enters(std::size_t automaton, std::uint32_t at, Letter letter,
                            const std::vector<bool>& states) const {
    const Automaton& own = translation->automata[automaton];
    return std::ranges::any_of(own[at],
                               [&](const Transition& move) { return states[move.target] && own.allows(move, letter); });
  }

  // Whether a run that gets to this position is accepted, whichever step comes next and whatever follows.
  [[nodiscard]] bool is_lost(std::size_t automaton, std::uint32_t at, std::uint32_t valuation) const {
    return enters(automaton, at, letters.before_any_step(valuation), translation->meanings[automaton].lost);
  }
};

bool ever_holds(const Runs& runs, const NormalForm& terms, TermId proposition) {
  const Letters& letters = runs.letters;
  if (!terms[proposition].reads_step) {
    for (std::uint32_t valuation = 0; valuation < letters.valuation_count(); ++valuation) {
      if (terms.holds(proposition, letters.letter(valuation))) {
        return true;
      }
    }
    return false;
  }
  const search::Graph& graph = runs.space.graph();
  const auto holds_at = [&](StateId state) {
    const auto holds_on = [&](const Edge& edge) { return terms.holds(proposition, letters.letter(state, edge)); };
    return std::ranges::any_of(graph.edges[state], holds_on) ||
           (runs.fairness_sets.let_rest(graph.edges[state]) &&
            terms.holds(proposition, letters.letter(letters.valuation(state))));
  };
  return least_depth(graph, holds_at).has_value();
}

bool accepts_a_fair_loop(const Runs& runs, std::size_t automaton) {
  return !runs.cyclic.empty() &&
         std::ranges::any_of(runs.automata[automaton].accepting_components(runs.space.limits), [&](const auto& states) {
           return !FairCycles(runs, automaton, states, FairCycles::Want::any).empty();
         });
}

// For each automaton.
std::vector<bool> accept_a_fair_run(StateSpace& space, const Runs& runs, std::vector<bool> known, std::size_t count) {
  std::vector<std::uint8_t> loops(count);
  share_out(space, count, [&](std::size_t automaton, unsigned /*member*/) {
    loops[automaton] = known[automaton] || accepts_a_fair_loop(runs, automaton) ? 1 : 0;
  });
  return {loops.begin(), loops.end()};
}

void offer(Finding& finding, std::size_t steps, std::function<void(TraceBuilder&)> show) {
  if (!finding.violated || steps < finding.rank) {
    finding = {true, {}, steps, std::move(show)};
  }
}

// A finite run that violates a formula begins a fair run, or is cut off, so it needs neither a loop nor fairness.
// Returns which automata have one.
std::vector<bool> offer_bad_prefixes(StateSpace& space, const std::shared_ptr<const Inquiry>& inquiry,
                                     std::size_t longest, Findings& findings) {
  const Translation& translation = *inquiry->translation;
  if (!has_bad_prefixes(inquiry->translation)) {
    return std::vector<bool>(translation.automata.size());
  }
  std::vector<bool> found = inquiry->product.any_position(
      [](StateId) { return true; },
      [&](std::size_t automaton, std::uint32_t at, std::uint32_t valuation) {
        return automaton < translation.meanings.size() && translation.meanings[automaton].has_bad_prefixes() &&
               inquiry->is_lost(automaton, at, valuation);
      });
  for (std::size_t automaton = 0; automaton < found.size(); ++automaton) {
    if (!found[automaton]) {
      continue;
    }
    const PathQuery query =
        in_step(translation.automata[automaton], inquiry->letters, [inquiry, automaton](StateId state, auto at) {
          return inquiry->is_lost(automaton, at, inquiry->letters.valuation(state));
        });
    if (const std::size_t steps = steps_to(space, translation.automata[automaton], query); steps <= longest) {
      offer(findings[translation.meanings[automaton].claim_case], steps, [query](TraceBuilder& builder) {
        builder.begin(query, [](std::size_t) { return std::vector<PathQuery::Memory>{0}; });
      });
    }
  }
  return found;
}

bool reads_unknown(const Inquiry& inquiry, const eval::Formula& formula) {
  if (formula.op != eval::Formula::Op::condition) {
    return std::ranges::any_of(formula.operands, [&](const auto& operand) { return reads_unknown(inquiry, operand); });
  }
  const std::vector<eval::Condition>& atoms = inquiry.translation->terms.conditions();
  const auto atom = std::ranges::find(atoms, formula.condition) - atoms.begin();
  return std::ranges::any_of(std::views::iota(0U, inquiry.letters.valuation_count()), [&](std::uint32_t valuation) {
    return inquiry.letters.letter(valuation).conditions[atom] == Truth::unknown;
  });
}

// A formula holds within the cutoffs only if none of them is what saves it. It is, where a run that would violate the
// formula can go on only by a step that is cut, or is unfair only to such steps.
void raise_doubts(StateSpace& space, const Inquiry& inquiry, Findings& findings) {
  const Translation& translation = *inquiry.translation;
  const bool start_is_cut = std::ranges::contains(space.explorer.initial(), no_state);
  const FairnessSets lenient(space, FairnessSets::Cuts::excuse);
  std::vector<bool> settled = inquiry.product.any_position(
      [&](StateId state) {
        return lenient.let_rest(space.graph().edges[state]) &&
               !inquiry.fairness_sets.let_rest(space.graph().edges[state]);
      },
      [&](std::size_t automaton, std::uint32_t at, std::uint32_t valuation) {
        return automaton < translation.meanings.size() &&
               inquiry.enters(automaton, at, inquiry.letters.letter(valuation),
                              translation.meanings[automaton].waiting);
      });
  for (std::size_t automaton = 0; automaton < translation.meanings.size(); ++automaton) {
    const Translation::Meaning& meaning = translation.meanings[automaton];
    const bool cut_at_once = start_is_cut && std::ranges::contains(meaning.waiting, true);
    settled[automaton] = settled[automaton] || cut_at_once || meaning.premise || findings[meaning.claim_case].violated;
  }
  const Runs runs{space, inquiry.letters, translation.automata, inquiry.product, lenient, inquiry.cyclic};
  const std::vector<bool> stuck = accept_a_fair_run(space, runs, std::move(settled), translation.meanings.size());
  for (std::size_t automaton = 0; automaton < stuck.size(); ++automaton) {
    const Translation::Meaning& meaning = translation.meanings[automaton];
    Finding& finding = findings[meaning.claim_case];
    if (!meaning.premise && stuck[automaton]) {
      finding.doubt = "a run on which it is still open can go on fairly only by a step that is cut off";
    }
  }
  for (std::size_t index = 0; index < findings.size(); ++index) {
    const ClaimCase& claim_case = space.claim_cases[index];
    if (claim_case.kind == lang::ClaimKind::ltl && claim_case.uses_can &&
        reads_unknown(inquiry, claim_case.what.formula)) {
      findings[index].doubt = answer_is_cut;
    }
  }
}

// With no fair run inside the cutoffs, a formula that is still open at a cut says nothing if it is about whole runs, or
// if no run gets to where one more state could break it.
void note_lack_of_runs(const StateSpace& space, const Inquiry& inquiry, Findings& findings) {
  const Translation& translation = *inquiry.translation;
  const std::vector<bool> open = inquiry.product.any_position(
      [&](StateId state) { return std::ranges::contains(space.graph().edges[state], no_state, &Edge::target); },
      [&](std::size_t automaton, std::uint32_t at, std::uint32_t valuation) {
        const std::vector<bool> anywhere(translation.automata[automaton].size(), true);
        return inquiry.enters(automaton, at, inquiry.letters.letter(valuation), anywhere);
      });
  const std::vector<bool> at_risk = inquiry.product.any_position(
      [](StateId) { return true; },
      [&](std::size_t automaton, std::uint32_t at, std::uint32_t /*valuation*/) {
        return automaton < translation.meanings.size() &&
               std::ranges::any_of(
                   translation.automata[automaton][at],
                   [&](const Transition& move) -> bool { return translation.meanings[automaton].lost[move.target]; });
      });
  for (std::size_t automaton = 0; automaton < translation.meanings.size(); ++automaton) {
    const Translation::Meaning& meaning = translation.meanings[automaton];
    if (open[automaton] && !meaning.premise && (std::ranges::contains(meaning.waiting, true) || !at_risk[automaton])) {
      findings[meaning.claim_case].has_subject = false;
    }
  }
}

}  // namespace

void find_bad_prefixes(StateSpace& space, const std::shared_ptr<const Translation>& translation, std::size_t depth,
                       Findings& findings) {
  const CanReach can_reach(space, CanReach::Extent::nothing);
  offer_bad_prefixes(space, std::make_shared<const Inquiry>(space, can_reach, translation), depth, findings);
}

void conclude_liveness(StateSpace& space, const CanReach& can_reach,
                       const std::shared_ptr<const Translation>& translation, Findings& findings) {
  if (!translation) {
    return;
  }
  const auto inquiry = std::make_shared<Inquiry>(space, can_reach, translation);
  inquiry->cyclic =
      search::on_cycles(space.graph(), space.limits, search::no_states, search::all_edges, search::all_edges);
  const Runs& runs = inquiry->runs;
  for (const auto& [point, proposition] : translation->propositions) {
    if (!space.coverage.has(point) && ever_holds(runs, translation->terms, proposition)) {
      space.coverage.add(point);
    }
  }

  const std::vector<bool> finite =
      offer_bad_prefixes(space, inquiry, std::numeric_limits<std::size_t>::max(), findings);
  std::vector<bool> known = runs.product.accept_at_rest(runs.fairness_sets);
  for (std::size_t at = 0; at < known.size(); ++at) {
    known[at] = known[at] || finite[at];
  }
  known.back() = known.back() || !space.explorer.any_cut();
  const std::vector<bool> accepts = accept_a_fair_run(space, runs, std::move(known), runs.automata.size());
  std::vector<std::optional<std::size_t>> distances(translation->meanings.size());
  share_out(space, distances.size(), [&](std::size_t automaton, unsigned /*member*/) {
    if (accepts[automaton] && !finite[automaton] && !translation->meanings[automaton].premise) {
      distances[automaton] = Lassos(runs, automaton).distance();
    }
  });
  for (std::size_t automaton = 0; automaton < distances.size(); ++automaton) {
    const Translation::Meaning& meaning = translation->meanings[automaton];
    if (accepts[automaton] && meaning.premise) {
      space.coverage.add(*meaning.premise);
    } else if (distances[automaton]) {
      offer(findings[meaning.claim_case], *distances[automaton],
            [inquiry, automaton](TraceBuilder& builder) { Lassos(inquiry->runs, automaton).show(builder); });
    }
  }
  if (can_reach.extent() != CanReach::Extent::whole) {
    return;
  }
  if (space.explorer.any_cut()) {
    raise_doubts(space, *inquiry, findings);
  }
  if (!accepts.back()) {
    note_lack_of_runs(space, *inquiry, findings);
  }
}

}  // namespace riffle::verify
