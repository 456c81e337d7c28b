#include "verify/liveness.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "verify/lasso.hpp"

namespace riffle::verify {

// An automaton for each disjunct of each negated claim, and of each premise that speaks of whole runs.
struct Translation {
  // What it means that an automaton accepts a fair run.
  struct Meaning {
    std::size_t obligation = 0;
    std::optional<lang::PointId> premise;  // this comes true; without one, the obligation is violated
  };

  explicit Translation(const Space& space) {
    for (std::size_t index = 0; index < space.obligations.size(); ++index) {
      const Obligation& obligation = space.obligations[index];
      if (obligation.kind == lang::ClaimKind::ltl) {
        add(space, terms.add(obligation.what.formula, false), {index});
        add_premises(space, obligation.what.formula, index);
      }
    }
  }
  Translation(const Translation&) = delete;
  Translation& operator=(const Translation&) = delete;
  ~Translation() = default;

  NormalForm terms;
  std::vector<Automaton> automata;
  std::vector<Meaning> meanings;                               // parallel to them
  std::vector<std::pair<lang::PointId, TermId>> propositions;  // the other premises

 private:
  void add(const Space& space, TermId formula, Meaning meaning) {
    for (const TermId disjunct :
         terms[formula].temporal ? terms.split(Term::Op::disjunction, formula) : std::vector{formula}) {
      std::optional<Automaton> automaton = Automaton::of(terms, disjunct, space.limits);
      if (!automaton) {
        const lang::Claim& claim = space.pass.program->claims[space.obligations[meaning.obligation].claim];
        throw lang::Error(
            claim.where,
            fmt::format("the formula of '{}' is too large: its automaton may have {} states, {} transitions ({} from "
                        "one state) and {} eventualities",
                        claim.name, Automaton::most_states, Automaton::most_transitions, Automaton::most_choices,
                        Automaton::most_eventualities),
            "split it into several claims, or state its assumptions as 'fair' lines");
      }
      automata.push_back(std::move(*automaton));
      meanings.push_back(meaning);
    }
  }

  void add_premises(const Space& space, const eval::Formula& formula, std::size_t obligation) {
    if (formula.premise && !space.coverage.has(*formula.premise)) {
      if (const TermId premise = terms.add(formula, true); terms[premise].temporal) {
        add(space, terms.eventually(premise), {obligation, formula.premise});
      } else {
        propositions.emplace_back(*formula.premise, premise);
      }
    }
    for (const eval::Formula& operand : formula.operands) {
      add_premises(space, operand, obligation);
    }
  }
};

namespace {

// The findings share it, to make their traces.
struct Inquiry {
  Inquiry(Space& space, const Futures& futures, std::shared_ptr<const Translation> formulas)
      : translation(std::move(formulas)),
        letters(space, futures, translation->terms),
        product(space, letters, translation->automata),
        duties(space),
        cyclic(search::on_cycles(space.graph(), space.limits, search::no_states, search::all_edges, search::all_edges)),
        runs{space, letters, translation->automata, product, duties, cyclic} {}

  std::shared_ptr<const Translation> translation;
  Letters letters;
  Product product;
  Duties duties;
  std::vector<bool> cyclic;
  Runs runs;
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
           (graph.is_final(state) && terms.holds(proposition, letters.letter(letters.valuation(state))));
  };
  return least_depth(graph, holds_at).has_value();
}

bool accepts_a_fair_loop(const Runs& runs, std::size_t automaton) {
  return !runs.cyclic.empty() &&
         std::ranges::any_of(runs.automata[automaton].accepting_components(runs.space.limits), [&](const auto& states) {
           return !FairCycles(runs, automaton, states, FairCycles::Want::any).empty();
         });
}

}  // namespace

std::shared_ptr<const Translation> translate(const Space& space) {
  const bool needed = std::ranges::count(space.obligations, lang::ClaimKind::ltl, &Obligation::kind) > 0;
  return needed ? std::make_shared<const Translation>(space) : nullptr;
}

void conclude_liveness(Space& space, const Futures& futures, const std::shared_ptr<const Translation>& translation,
                       Findings& findings) {
  if (!translation) {
    return;
  }
  const auto inquiry = std::make_shared<const Inquiry>(space, futures, translation);
  const Runs& runs = inquiry->runs;
  for (const auto& [point, proposition] : translation->propositions) {
    if (!space.coverage.has(point) && ever_holds(runs, translation->terms, proposition)) {
      space.coverage.add(point);
    }
  }

  const std::vector<bool> at_rest = runs.product.accept_at_rest();
  std::vector<std::optional<std::size_t>> distances(runs.automata.size());  // of the automata that accept a fair run
  share_out(space, distances.size(), [&](std::size_t automaton, unsigned /*member*/) {
    if (at_rest[automaton] || accepts_a_fair_loop(runs, automaton)) {
      distances[automaton] = translation->meanings[automaton].premise ? 0 : Lassos(runs, automaton).distance();
    }
  });
  for (std::size_t automaton = 0; automaton < distances.size(); ++automaton) {
    const auto& [obligation, premise] = translation->meanings[automaton];
    Finding& finding = findings[obligation];
    if (distances[automaton] && premise) {
      space.coverage.add(*premise);
    } else if (distances[automaton] && (!finding.violated || *distances[automaton] < finding.rank)) {
      finding = {true, {}, *distances[automaton], [inquiry, automaton](Walker& walker) {
                   Lassos(inquiry->runs, automaton).show(walker);
                 }};
    }
  }
}

}  // namespace riffle::verify
