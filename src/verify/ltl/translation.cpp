#include "verify/ltl/translation.hpp"

#include <fmt/format.h>

namespace riffle::verify {
namespace {

struct Translator {
  Translation& made;
  const lang::Claim& claim;
  const search::Limits& limits;

  void add(TermId formula, Translation::Meaning meaning) const {
    NormalForm& terms = made.terms;
    for (const TermId disjunct :
         terms[formula].temporal ? terms.split(Term::Op::disjunction, formula) : std::vector{formula}) {
      std::optional<Automaton> automaton = Automaton::of(terms, disjunct, limits);
      if (!automaton) {
        throw lang::Error(
            claim.where,
            fmt::format("the formula of '{}' is too large: its automaton may have {} states, {} transitions ({} from "
                        "one state) and {} eventualities",
                        claim.name, Automaton::most_states, Automaton::most_transitions, Automaton::most_choices,
                        Automaton::most_eventualities),
            "split it into several claims, or state its assumptions as 'fair' lines");
      }
      const std::vector<Truth> unknown(std::max(terms.conditions().size(), terms.dids().size()), Truth::unknown);
      meaning.lost = automaton->accepts_for_ever({unknown.data(), unknown.data()}, limits);
      meaning.waiting.assign(automaton->size(), false);
      for (const std::vector<std::uint32_t>& component : automaton->accepting_components(limits)) {
        for (const std::uint32_t state : component) {
          meaning.waiting[state] = !meaning.lost[state];
        }
      }
      made.automata.push_back(std::move(*automaton));
      made.meanings.push_back(meaning);
    }
  }

  void add_premises(const eval::Formula& formula, std::size_t claim_case) const {
    if (formula.premise) {
      if (const TermId premise = made.terms.add(formula, true); made.terms[premise].temporal) {
        add(made.terms.eventually(premise), {claim_case, formula.premise});
      } else {
        made.propositions.emplace_back(*formula.premise, premise);
      }
    }
    for (const eval::Formula& operand : formula.operands) {
      add_premises(operand, claim_case);
    }
  }
};

}  // namespace

std::shared_ptr<const Translation> translate(const lang::Program& program, std::span<const ClaimCase> claim_cases,
                                             const search::Limits& limits) {
  if (!std::ranges::contains(claim_cases, lang::ClaimKind::ltl, &ClaimCase::kind)) {
    return nullptr;
  }
  const auto made = std::make_shared<Translation>();  // the automata point into it
  for (std::size_t index = 0; index < claim_cases.size(); ++index) {
    if (const ClaimCase& claim_case = claim_cases[index]; claim_case.kind == lang::ClaimKind::ltl) {
      const Translator translator{*made, program.claims[claim_case.claim], limits};
      translator.add(made->terms.add(claim_case.what.formula, false), {index});
      translator.add_premises(claim_case.what.formula, index);
    }
  }
  made->automata.push_back(Automaton::of(made->terms, NormalForm::truth, limits).value());
  return made;
}

bool has_bad_prefixes(const std::shared_ptr<const Translation>& translation) {
  return translation && std::ranges::any_of(translation->meanings, &Translation::Meaning::has_bad_prefixes);
}

}  // namespace riffle::verify
