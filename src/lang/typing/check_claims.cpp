// What only specs have: claims, fairness and checks.
#include <fmt/core.h>

#include <algorithm>

#include "lang/analysis/reach.hpp"
#include "lang/typing/checker.hpp"

namespace riffle::lang {

void Checker::define_claim(const Syntax& syntax) {
  enter(claims_, syntax, {});
  if (syntax.text == "no_runtime_error")
    throw Error(syntax.where, "'no_runtime_error' is the name of a built-in claim");
  const Override scope(scope_, Scope{.in_spec = true});
  const std::string& keyword = syntax[0].text;
  const ClaimTraits* traits = claim_with_keyword(keyword);
  if (traits == nullptr) {
    const auto kind = std::ranges::find(Cutoff::keywords, keyword, &Cutoff::Keyword::text)->kind;
    program_.cutoffs.push_back({kind, syntax.text, syntax[3].text, syntax.where});
    if (!syntax[1].kids.empty())
      throw Error(syntax.where, fmt::format("'{}' takes no 'for'", keyword), "use 'all' or 'any'");
    code_.cutoffs.push_back(predicate(condition(syntax[2])));
    return;
  }

  Claim claim{syntax.text, traits->key, Relation::at_most, syntax.where, syntax[3].text};
  ClaimCode code{clauses(syntax[1], false)};
  for (const Local& local : scope_.locals) code.names.push_back(local.bound);
  scope_.claim = static_cast<std::uint32_t>(program_.claims.size());
  if (claim.kind == ClaimKind::message_bound) {
    define_bound(syntax[2], claim, code);
  } else if (claim.kind == ClaimKind::ltl) {
    code.formula = formula(syntax[2], Reading::first_state);
  } else if (claim.kind == ClaimKind::no_deadlock) {
    Term everyone = each(fact(Fact::nodes, types_.set(node_), syntax.where), false);
    Term ended = status({Form::dot, "ended", syntax.where}, element_of(everyone));
    code.formula = predicate(make(Op::all, bool_, syntax.where, std::move(everyone), std::move(ended)));
  } else if (traits->body == ClaimTraits::Body::condition) {
    code.formula = predicate(condition(syntax[2]));
  }
  code.frame_size = scope_.frame_size;
  program_.claims.push_back(std::move(claim));
  code_.claims.push_back(std::move(code));
}

void Checker::define_bound(const Syntax& syntax, Claim& claim, ClaimCode& code) {
  if (syntax[0].text == "time") claim.kind = ClaimKind::time_bound;
  if (syntax.text == "==") claim.relation = Relation::exactly;
  if (syntax.text[0] == '>') claim.relation = Relation::at_least;
  if (syntax.text.size() == 1) code.limit_offset = syntax.text == "<" ? -1 : 1;
  if (syntax[1].present()) code.kind = message_kind(syntax[1]);
  if (syntax[2].present()) code.from = typed(syntax[2], node_);
  if (syntax[3].present()) code.to = typed(syntax[3], node_);
  claim.has_until = syntax[4].present();
  if (claim.has_until) code.formula = predicate(condition(syntax[4]));
  code.limit = typed(syntax[5], int_);
}

void Checker::define_fairness(const Syntax& syntax) {
  Fairness fairness;
  if (syntax.text == "none") fairness.strength = Fairness::Strength::none;
  if (syntax.text == "strong") fairness.strength = Fairness::Strength::strong;
  if (syntax[0].text == "channels") {
    fairness.subject = Fairness::Subject::channels;
  } else if (syntax[0].text != "nodes") {
    fairness.subject = Fairness::Subject::event;
    fairness.event = event(syntax[0]);
    if (!step_events_.contains(fairness.event)) {
      skip_if_maybe_declared(syntax[0].text);
      throw Error(syntax[0].where, "a mark cannot be fair", "name an action, a timeout or a kind of message");
    }
    if (syntax.text == "none") throw Error(syntax.where, "'fair none' is only for 'nodes' and 'channels'");
  }
  program_.fairness.push_back(fairness);
}

void Checker::define_check(const Syntax& syntax) {
  enter(checks_, syntax, {});
  Check& check = program_.checks.emplace_back(Check{syntax.text, syntax.where});
  for (const Syntax& line : syntax.kids) {
    if (line.form != Form::broken) check.settings.push_back({line.text, line[0].text, line[0].where});
  }
}

Term Checker::predicate(Term body) {
  const std::set<std::uint32_t> outer = free_slots(body);
  code_.predicates.push_back({body, scope_.frame_size, {outer.begin(), outer.end()}});
  const Location where = body.where;
  return with_index(make(Op::condition, nullptr, where, std::move(body)), code_.predicates.size() - 1);
}

Term Checker::can(const Syntax& syntax) {
  if (scope_.role != unset) throw Error(syntax.where, "'can' belongs in a claim, or in a function outside any process");
  const Override no_premises(scope_.claim, std::optional<std::uint32_t>());
  const bool of_step = syntax[0].form == Form::call && syntax[0].text == "did";
  Goal goal{of_step ? did(syntax[0]) : predicate(condition(syntax[0]))};
  goal.frame_size = scope_.frame_size;
  const std::set<std::uint32_t> mentioned = free_slots(goal.formula);
  for (const Local& local : scope_.locals) {
    if (!mentioned.contains(local.bound.slot)) continue;
    if (goal.slot != unset || local.bound.type != node_) {
      throw Error(syntax.where, fmt::format("this 'can' mentions '{}'", local.bound.name),
                  "of the names bound outside it, it may mention just one, which is a node");
    }
    goal.slot = local.bound.slot;
  }
  code_.goals.push_back(goal);
  return with_index(make(Op::can, bool_, syntax.where, std::move(goal.formula)), code_.goals.size() - 1);
}

EventName Checker::event(const Syntax& syntax) {
  const std::vector<std::string>& names = program_.event_names;
  const auto found = std::ranges::find(names, syntax.text);
  link_label(syntax, nullptr);
  if (found != names.end()) return static_cast<EventName>(found - names.begin());
  skip_if_maybe_declared(syntax.text);
  throw Error(syntax.where, fmt::format("no action, timeout, message or mark is called '{}'", syntax.text),
              suggest(syntax.text, names));
}

PointId Checker::premise(const Syntax& syntax) {
  if (!scope_.claim) return unset;
  return add_point(Point::Kind::premise, syntax.where, fmt::format("the left side of '{}'", syntax.text));
}

std::uint32_t Checker::name_conjuncts(const Syntax& syntax) {
  if (!scope_.claim) return 0;
  for (const Syntax& operand : syntax.kids) code_.conjuncts.push_back(operand.written);
  return static_cast<std::uint32_t>(code_.conjuncts.size() - syntax.kids.size());
}

}  // namespace riffle::lang
