// LTL formulas in negation normal form, simplified, with one number for each distinct subformula.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "eval/claims.hpp"
#include "storage/id.hpp"

namespace riffle::verify {

using eval::Truth;
using TermId = storage::Id<struct TermIdTag>;

struct Term {
  enum class Op : std::uint8_t { condition, did, conjunction, disjunction, next, until, release };
  Op op = Op::conjunction;
  std::vector<TermId> operands;
  std::uint32_t atom = 0;  // into NormalForm::conditions() or dids()
  bool positive = true;    // of an atom
  bool temporal = false;   // otherwise it is a proposition, true or false of a Letter
  bool reads_step = false;
  friend auto operator<=>(const Term&, const Term&) = default;
};

// One position of a run: the truth of each condition in its state, and of each did(...) of the step that leaves it.
// Neither an atom that is unknown nor its negation holds.
struct Letter {
  const Truth* conditions = nullptr;
  const Truth* dids = nullptr;
};

// `eventually x` is `truth until x`, and `always x` is `falsity release x`. Both are pushed through the connective that
// they commute with, so that a formula falls into as many independent disjuncts as it can.
class NormalForm {
 public:
  static constexpr TermId truth = 0;
  static constexpr TermId falsity = 1;

  NormalForm();

  // The formula or, if not `positive`, its negation.
  TermId add(const eval::Formula& formula, bool positive);
  TermId eventually(TermId term) { return fixed_point(Term::Op::until, truth, term); }

  [[nodiscard]] const Term& operator[](TermId term) const { return terms_[term]; }
  [[nodiscard]] const std::vector<eval::Condition>& conditions() const { return conditions_; }
  [[nodiscard]] const std::vector<eval::Did>& dids() const { return dids_; }

  // The operands if the term is such a connective, else the term alone.
  [[nodiscard]] std::vector<TermId> split(Term::Op connective, TermId term) const;
  // Whether they are an atom and its negation.
  [[nodiscard]] bool opposite(TermId a, TermId b) const;

  [[nodiscard]] bool holds(TermId proposition, Letter letter) const {
    const Term& term = terms_[proposition];
    if (term.op == Term::Op::condition || term.op == Term::Op::did) {
      return (term.op == Term::Op::did ? letter.dids : letter.conditions)[term.atom] ==
             (term.positive ? Truth::yes : Truth::no);
    }
    return term.op == Term::Op::conjunction ? all_hold(term.operands, letter) : any_holds(term.operands, letter);
  }
  [[nodiscard]] bool all_hold(std::span<const TermId> propositions, Letter letter) const;

 private:
  [[nodiscard]] bool any_holds(std::span<const TermId> propositions, Letter letter) const;
  TermId intern(Term term);
  TermId connect(Term::Op connective, const std::vector<TermId>& operands);
  TermId fixed_point(Term::Op op, TermId left, TermId right);

  std::vector<Term> terms_;
  std::map<Term, TermId> numbers_;
  std::vector<eval::Condition> conditions_;
  std::vector<eval::Did> dids_;
};

}  // namespace riffle::verify
