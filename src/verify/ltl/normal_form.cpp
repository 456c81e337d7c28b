#include "verify/ltl/normal_form.hpp"

#include <algorithm>

namespace riffle::verify {
namespace {

using Op = Term::Op;

template <class Atom>
std::uint32_t number_in(std::vector<Atom>& atoms, const Atom& atom) {
  const auto number = static_cast<std::uint32_t>(std::ranges::find(atoms, atom) - atoms.begin());
  if (number == atoms.size()) {
    atoms.push_back(atom);
  }
  return number;
}

}  // namespace

NormalForm::NormalForm() {
  intern({Op::conjunction});
  intern({Op::disjunction});
}

TermId NormalForm::intern(Term term) {
  term.temporal = term.op == Op::next || term.op == Op::until || term.op == Op::release;
  term.reads_step = term.op == Op::did;
  for (const TermId operand : term.operands) {
    term.temporal |= terms_[operand].temporal;
    term.reads_step |= terms_[operand].reads_step;
  }
  const auto [place, added] = numbers_.emplace(term, static_cast<TermId>(terms_.size()));
  if (added) {
    terms_.push_back(std::move(term));
  }
  return place->second;
}

std::vector<TermId> NormalForm::split(Op connective, TermId term) const {
  return terms_[term].op == connective ? terms_[term].operands : std::vector{term};
}

bool NormalForm::opposite(TermId a, TermId b) const {
  return terms_[a].positive != terms_[b].positive && terms_[a].op == terms_[b].op && terms_[a].atom == terms_[b].atom;
}

bool NormalForm::all_hold(std::span<const TermId> propositions, Letter letter) const {
  return std::ranges::all_of(propositions, [&](TermId proposition) { return holds(proposition, letter); });
}

bool NormalForm::any_holds(std::span<const TermId> propositions, Letter letter) const {
  return std::ranges::any_of(propositions, [&](TermId proposition) { return holds(proposition, letter); });
}

TermId NormalForm::connect(Op connective, const std::vector<TermId>& operands) {
  std::vector<TermId> flat;
  for (const TermId operand : operands) {
    flat.append_range(split(connective, operand));
  }
  std::ranges::sort(flat);
  flat.erase(std::ranges::unique(flat).begin(), flat.end());
  const TermId decisive = connective == Op::conjunction ? falsity : truth;
  if (std::ranges::binary_search(flat, decisive)) {
    return decisive;
  }
  // Propositions stay together as one, which costs an automaton one transition and not one each.
  const auto temporal = [&](TermId term) { return terms_[term].temporal; };
  if (connective == Op::disjunction && std::ranges::any_of(flat, temporal)) {
    std::vector<TermId> propositions;
    std::ranges::remove_copy_if(flat, std::back_inserter(propositions), temporal);
    std::erase_if(flat, [&](TermId term) { return !temporal(term); });
    if (!propositions.empty()) {
      flat.push_back(connect(connective, propositions));
    }
  }
  return flat.size() == 1 ? flat[0] : intern({connective, flat});
}

TermId NormalForm::fixed_point(Op op, TermId left, TermId right) {
  const TermId unary = op == Op::until ? truth : falsity;  // as `left`, it makes `eventually` or `always`
  const TermId idle = op == Op::until ? falsity : truth;
  const Term inner = terms_[right];
  if (right == truth || right == falsity || left == right || left == idle ||
      (inner.op == op && inner.operands[0] == left)) {
    return right;
  }
  if (left == unary && inner.temporal && inner.op == (op == Op::until ? Op::disjunction : Op::conjunction)) {
    std::vector<TermId> each = inner.operands;
    for (TermId& operand : each) {
      operand = fixed_point(op, left, operand);
    }
    return connect(inner.op, each);
  }
  return intern({op, {left, right}});
}

TermId NormalForm::add(const eval::Formula& formula, bool positive) {
  using Written = eval::Formula::Op;
  std::vector<TermId> operands;
  operands.reserve(formula.operands.size());
  for (const eval::Formula& operand : formula.operands) {
    operands.push_back(add(operand, positive != (formula.op == Written::negation)));
  }
  switch (formula.op) {
    case Written::condition:
      return intern({Op::condition, {}, number_in(conditions_, formula.condition), positive});
    case Written::did:
      return intern({Op::did, {}, number_in(dids_, formula.did), positive});
    case Written::negation:
      return operands[0];
    case Written::conjunction:
    case Written::disjunction:
      return connect((formula.op == Written::conjunction) == positive ? Op::conjunction : Op::disjunction, operands);
    case Written::always:
    case Written::eventually:
      return (formula.op == Written::eventually) == positive ? eventually(operands[0])
                                                             : fixed_point(Op::release, falsity, operands[0]);
    case Written::next:
      return operands[0] == truth || operands[0] == falsity ? operands[0] : intern({Op::next, operands});
    case Written::until:
      break;
  }
  return fixed_point(positive ? Op::until : Op::release, operands[0], operands[1]);
}

}  // namespace riffle::verify
