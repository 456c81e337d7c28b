// What the text says about whether a claim can fail: conditions that are true as written, and the premises without
// which a claim says nothing.
#include <algorithm>
#include <map>
#include <optional>

#include "lang/analysis/reach.hpp"
#include "lang/passes.hpp"

namespace riffle::lang {
namespace {

using Known = std::optional<bool>;

Known negated(Known value) { return value ? Known(!*value) : value; }

bool denies(const Term& a, const Term& b) {
  const bool differs = a.op == Op::unequal && b.op == Op::equal && std::ranges::equal(a.args, b.args, same_term);
  return differs || (a.op == Op::negation && same_term(a[0], b));
}

// Constant folding in three-valued logic, from the leaves up, with a few identities such as `a or not a`. It may miss a
// tautology but never invents one. The identities compare subterms, so it is at worst quadratic in the condition.
class Folding {
 public:
  // `finished` is what is known of whether `run` has ended.
  explicit Folding(const Code& code, Known finished = {}) : code_(code), finished_(finished) {}

  Known operator()(const Term& term) {
    switch (term.op) {
      case Op::literal:
        return term.number != 0;
      case Op::finished:
        return finished_;
      case Op::negation:
        return negated((*this)(term[0]));
      case Op::conjunction:
        return settled_by(false, term.args);
      case Op::disjunction:
        return denies(term[0], term.args.back()) || denies(term.args.back(), term[0]) ? true
                                                                                      : settled_by(true, term.args);
      case Op::implication:
        return (*this)(term[0]) == false || same_term(term[0], term[1]) ? true : only(true, (*this)(term[1]));
      case Op::at_most:
        return only(true, same_term(term[0], term[1]) || (term[0].op == Op::literal && term[0].number <= 0 &&
                                                          (term[1].op == Op::count || term[1].op == Op::size)));
      case Op::equal:
      case Op::subset:
        return only(true, same_term(term[0], term[1]));
      case Op::all:
      case Op::any:
        return only(term.op == Op::all, (*this)(term.args.back()));
      case Op::let_in:
      case Op::primed:
        return (*this)(term.args.back());
      case Op::call:
        return of_routine(term.index);
      case Op::member:
        return only(true, settled_by(false, term.by_role()));
      default:
        return {};
    }
  }

 private:
  static Known only(bool wanted, Known value) { return value == wanted ? value : Known(); }

  Known settled_by(bool decisive, std::span<const Term> operands) {
    Known result = !decisive;
    for (const Term& operand : operands) {
      const Known value = (*this)(operand);
      if (value == decisive) return decisive;
      if (!value) result.reset();
    }
    return result;
  }

  Known of_routine(std::uint32_t routine) {
    if (routines_.size() < most_routines && routines_.emplace(routine, Known()).second) {
      routines_[routine] = (*this)(code_.routines[routine].body);
    }
    return routines_.contains(routine) ? routines_[routine] : Known();
  }

  static constexpr std::size_t most_routines = 32;  // which bounds the stack

  const Code& code_;
  Known finished_;
  std::map<std::uint32_t, Known> routines_;
};

// Whether `run` can be left waiting in a final state.
bool may_block(const Code& code, const Process& process) {
  const auto blocks = [](const Term& term, bool) {
    return term.op == Op::receive || term.op == Op::choose || term.op == Op::require ||
           (term.op == Op::await && (term[0].op != Op::literal || term[0].number == 0));
  };
  return process.waits.size() > 1 && find_reached(code, code.routines[process.run].body, blocks) != nullptr;
}

// Finds points of which one is passed whenever the claim's condition is really put to the test, and adds those that
// are missing. No points means that it always is.
class Premises {
 public:
  using Points = std::vector<PointId>;

  Premises(Program& program, Code& code, std::uint32_t claim) : program_(program), code_(code), claim_(claim) {}

  Points of_formula(const Term& formula) {
    switch (formula.op) {
      case Op::condition:
        return of_condition(code_.predicates[formula.index].body);
      case Op::implication:
        return {formula.point};
      case Op::conjunction:
        return either(of_formula(formula[0]), of_formula(formula[1]));
      case Op::all:
      case Op::always:
      case Op::eventually:
      case Op::next:
        return of_formula(formula.args.back());
      default:
        return {};
    }
  }

 private:
  static Points either(Points a, const Points& b) {
    if (a.empty() || b.empty()) return {};
    a.append_range(b);
    return a;
  }

  // Each instance has a node.
  static bool may_be_empty(const Term& fold) {
    return std::any_of(fold.args.begin(), fold.args.end() - 1, [](const Term& clause) {
      return clause.op == Op::require || (clause.op == Op::each && !clause[0].is(Fact::nodes));
    });
  }

  Points of_condition(Term& term) {
    switch (term.op) {
      case Op::conjunction: {
        const Points left = of_condition(term.args[0]);
        return either(left, of_condition(term.args[1]));
      }
      case Op::let_in:
        return of_condition(term.args.back());
      case Op::implication:
      case Op::all: {
        Points inner = of_condition(term.args.back());
        if (!inner.empty() || (term.op == Op::all && !may_be_empty(term))) return inner;
        if (term.point == unset || program_.points[term.point].claim != claim_) {
          term.point = static_cast<PointId>(program_.points.size());
          const char* what = term.op == Op::all ? "the part of 'all' before its colon" : "the left side of 'implies'";
          Point& point = program_.points.emplace_back(Point{Point::Kind::premise, term.where});
          point.what = what;
          point.claim = claim_;
        }
        return {term.point};
      }
      case Op::call:
        return of_call(term);
      default:
        return {};
    }
  }

  // The claim gets a copy of the function, so that no other caller can pass its points.
  Points of_call(Term& call) {
    constexpr unsigned most_copies = 16;
    if (code_.routines[call.index].recursive || ++copies_ > most_copies) return {};
    Routine copy = code_.routines[call.index];
    Points points = of_condition(copy.body);
    call.index = static_cast<std::uint32_t>(code_.routines.size());
    code_.routines.push_back(std::move(copy));
    return points;
  }

  Program& program_;
  Code& code_;
  std::uint32_t claim_;
  unsigned copies_ = 0;
};

}  // namespace

void find_vacuity(Program& program, Code& code) {
  for (Process& process : code.processes) {
    const Known finished = may_block(code, process) ? Known() : true;
    process.may_deadlock = Folding(code, finished)(code.routines[process.ended].body) != true;
  }
  for (Predicate& predicate : code.predicates) predicate.constant = Folding(code)(predicate.body);
  std::vector<std::string> blindness = find_blindness(code);
  for (std::uint32_t index = 0; index < program.claims.size(); ++index) {
    Claim& claim = program.claims[index];
    claim.why_blind = std::move(blindness[index]);
    if (const std::optional<Term>& formula = code.claims[index].formula) {
      claim.premises = Premises(program, code, index).of_formula(*formula);
    }
  }
}

}  // namespace riffle::lang
