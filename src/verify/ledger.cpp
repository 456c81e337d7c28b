#include "verify/ledger.hpp"

#include <algorithm>

#include "verify/cutoffs.hpp"
#include "verify/fairness.hpp"
#include "verify/passes.hpp"
#include "verify/tally.hpp"

namespace riffle::verify {
namespace {

template <class Entry>
void keep_earlier(std::optional<Entry>& kept, const std::optional<Entry>& other) {
  if (other && (!kept || other->place < kept->place)) {
    kept = other;
  }
}

void absorb(Account& total, const Account& part, lang::Relation relation) {
  if (part.worst && (!total.worst || part.strain(relation) > total.strain(relation))) {
    total.worst = part.worst;
  } else if (part.strain(relation) == total.strain(relation)) {
    keep_earlier(total.worst, part.worst);
  }
  total.figures.insert(total.figures.end(), part.figures.begin(), part.figures.end());
  for (const auto& [row, span] : part.table) {
    total.table[row].merge(span);
  }
  total.failing += part.failing;
  keep_earlier(total.violation, part.violation);
  keep_earlier(total.halt, part.halt);
  keep_earlier(total.doubt, part.doubt);
}

bool ends_at_violation(const Plan& plan, const Options& options, std::uint32_t claim) {
  return !counts_all(plan, claim, options.keep_going) && !plan.expected_states;
}

// Of a halt and a violation that ends the sweep, only the earlier would have happened. But a violation that one shard
// has confirmed is not given up because another met a limit.
Account settled(Account account, bool ends_at_violation) {
  if (account.violation && ends_at_violation) {
    account.doubt.reset();
  }
  if (account.violation && account.halt) {
    if (account.halt->place < account.violation->place) {
      account.violation = account.halt->by_limit ? account.violation : std::nullopt;
    } else if (ends_at_violation) {
      account.halt.reset();
    }
  }
  return account;
}

ClaimResult verdict_of(const Account& account, bool counted) {
  ClaimResult result{.verdict = Verdict::holds};
  std::optional<Place> last;
  if (account.halt) {
    result.verdict = Verdict::incomplete;
    result.why_incomplete = account.halt->why;
    last = account.halt->by_limit ? last : account.halt->place;
  } else if (account.doubt) {
    result.verdict = Verdict::incomplete;
    result.why_incomplete = account.doubt->why;
    result.inconclusive = true;
  } else if (counted) {
    result.failing = account.failing;
  }
  if (account.violation) {
    result.verdict = Verdict::violated;
    result.evidence = account.violation->evidence;
    last = counted ? last : account.violation->place;
  } else if (account.worst && result.verdict == Verdict::holds) {
    result.evidence = account.worst->evidence;
  }
  for (const Account::Figure& figure : account.figures) {
    if (!last || !(*last < figure.place)) {
      result.table[figure.row].merge(figure.span);
    }
  }
  return result;
}

void note_vacuity(const Plan& plan, const Survey& survey, ClaimResult& claim) {
  if (claim.verdict != Verdict::holds) {
    return;
  }
  if (auto why = why_vacuous(plan, claim.claim, survey.exercise_of(claim.claim), survey.reached, survey.cut)) {
    claim.verdict = Verdict::vacuous;
    claim.why_vacuous = std::move(*why);
    claim.evidence.reset();
  }
}

void describe_assumptions(CheckResult& result) {
  const Plan& plan = result.plan;
  const lang::Program& program = *plan.program;
  result.cutoffs = describe_cutoffs(plan);
  // The search never sees the states that `initially` drops.
  result.cut |= std::ranges::count(program.cutoffs, lang::Cutoff::Kind::initially, &lang::Cutoff::kind) > 0;
  if (std::ranges::any_of(plan.claims,
                          [&](const auto& at) { return program.claims[at.claim].kind == lang::ClaimKind::ltl; })) {
    result.fairness = describe_fairness(program);
  }
}

// A search may end once all its claims are violated, and only that of the first pass keeps every branch.
void report_coverage(CheckResult& result, const Survey& survey) {
  const Plan& plan = result.plan;
  const auto holds = [&](std::uint32_t claim) {
    return std::ranges::any_of(
        result.claims, [&](const ClaimResult& one) { return one.verdict == Verdict::holds && one.claim == claim; });
  };
  const bool first_has_clock =
      std::ranges::all_of(plan.claims, [&](const Expectation& one) { return needs_own_clock(plan, one.claim); });
  const auto vouches = [&](const Expectation& one) {
    return holds(one.claim) && needs_own_clock(plan, one.claim) == first_has_clock;
  };
  if (!result.finished() || std::ranges::none_of(plan.claims, vouches)) {
    return;
  }
  Coverage& coverage = result.coverage.emplace();
  for (lang::PointId point = 0; point < survey.reached.size(); ++point) {
    const std::optional<std::uint32_t> claim = plan.program->points[point].claim;
    if (!survey.reached[point] && (!claim || holds(*claim))) {
      coverage.unreached.push_back(point);
    }
  }
  // A message that was delivered but stays, or that guards count where it lies, has not gone unread.
  for (const std::uint32_t kind : survey.unread) {
    if (plan.environment.order != system::Order::persistent && !plan.program->messages[kind].read_in_inbox) {
      coverage.unread.insert(kind);
    }
  }
}

}  // namespace

void Account::enter(const Figure& figure) {
  const auto [entry, fresh] = table.try_emplace(figure.row);
  const Span before = entry->second;
  entry->second.merge(figure.span);
  if (fresh || entry->second != before) {
    figures.push_back(figure);
  }
}

// A lower bound grows with the instance, so its telling run is the best one of the last column.
std::int64_t Account::strain(lang::Relation relation) const {
  std::int64_t most = std::numeric_limits<std::int64_t>::min();
  for (const auto& [row, span] : table) {
    constexpr std::int64_t above_any_measure = std::int64_t{1} << 32U;
    const std::int64_t column = relation == lang::Relation::at_least ? row.key * above_any_measure : 0;
    most = std::max(most, column + span.strain(relation));
  }
  return most;
}

bool Ledger::met_limit() const {
  const auto by_limit = [](const Account& account) { return account.halt && account.halt->by_limit; };
  return by_limit(runtime) || std::ranges::any_of(accounts, by_limit);
}

bool is_open(const Plan& plan, const Options& options, std::uint32_t claim, const Account& account) {
  return !account.halt && !(account.violation && ends_at_violation(plan, options, claim));
}

Ledger combine(const Plan& plan, std::span<const Ledger> shards) {
  Ledger total = shards.front();
  for (const Ledger& part : shards.subspan(1)) {
    for (std::size_t i = 0; i < total.accounts.size(); ++i) {
      absorb(total.accounts[i], part.accounts[i], plan.program->claims[plan.claims[i].claim].relation);
    }
    absorb(total.runtime, part.runtime, lang::Relation::at_most);
    total.set_aside.insert(total.set_aside.end(), part.set_aside.begin(), part.set_aside.end());
    total.survey.merge(part.survey);
    total.seconds += part.seconds;
    if (total.family.empty()) {
      std::tie(total.family, total.family_size) = std::tie(part.family, part.family_size);
    }
  }
  total.bookmark = {.position = total.family_size, .entered = total.family_size};
  return total;
}

CheckResult conclude(const Plan& plan, const Options& options, const Ledger& ledger) {
  CheckResult result{.plan = plan,
                     .family = ledger.family.empty() ? "a family that was not counted" : ledger.family,
                     .family_size = ledger.family_size,
                     .states = ledger.survey.states,
                     .transitions = ledger.survey.transitions,
                     .seconds = ledger.seconds,
                     .cut = ledger.survey.cut,
                     .reductions = ledger.survey.notes,
                     .shard = options.shard};
  const Account& runtime = ledger.runtime;
  const Place* error = runtime.halt ? &runtime.halt->place : nullptr;
  error = runtime.violation ? &runtime.violation->place : error;

  std::uint64_t covered = 0;
  bool searched_out = false;  // a search may end once all its claims are violated, even if they stay open
  bool error_met = false;     // while some claim was still being tried
  for (std::size_t i = 0; i < plan.claims.size(); ++i) {
    const Expectation& expected = plan.claims[i];
    const Account account = settled(ledger.accounts[i], ends_at_violation(plan, options, expected.claim));
    ClaimResult& claim =
        result.claims.emplace_back(verdict_of(account, counts_all(plan, expected.claim, options.keep_going)));
    claim.claim = expected.claim;
    claim.name = plan.program->claims[expected.claim].name;
    claim.expected = expected.verdict;
    claim.expected_failing = expected.failing;
    note_vacuity(plan, ledger.survey, claim);
    const bool open = is_open(plan, options, expected.claim, account);
    searched_out |= open && (claim.verdict != Verdict::violated || plan.expected_states);
    covered = std::max(covered, open           ? ledger.family_size
                                : account.halt ? account.halt->place.covered
                                               : account.violation->place.covered);
    error_met |= error != nullptr && (open || account.halt || !(account.violation->place < *error));
  }
  if (error_met || plan.expected_runtime) {
    ClaimResult& claim =
        result.claims.emplace_back(error_met ? verdict_of(runtime, false) : ClaimResult{.verdict = Verdict::holds});
    if (!error_met && !searched_out) {
      claim.verdict = Verdict::incomplete;
      claim.why_incomplete = options.shard.count == 1 ? "the search ended early, as no other claim holds" : "";
    }
    claim.claim = runtime_claim;
    claim.name = runtime_claim_name;
    claim.expected = plan.expected_runtime.value_or(Verdict::holds);
  }

  const Bookmark& end = ledger.bookmark;
  result.instances = end.entered - std::min(end.entered, end.position - std::min(end.position, covered));
  for (const auto& [first, last] : ledger.set_aside) {
    result.set_aside += std::min(last, covered) - std::min(first, covered);
  }
  if (result.set_aside > 0 && result.set_aside == result.family_size) {
    throw lang::Error(plan.where, "'only where' leaves no instance to check");
  }
  describe_assumptions(result);
  if (options.shard.count == 1) {
    report_coverage(result, ledger.survey);
    return result;
  }
  result.plan.expected_states.reset();
  for (ClaimResult& claim : result.claims) {
    claim.partial = true;
  }
  return result;
}

}  // namespace riffle::verify
