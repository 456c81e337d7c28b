#include "verify/tally.hpp"

#include <algorithm>
#include <stdexcept>

#include "verify/soundness.hpp"

namespace riffle::verify {
namespace {

// A full search is run for the sake of a shortest trace while it has no more states than this.
constexpr std::uint64_t affordable_states = 4'000'000;

eval::Instance with_initiators(eval::Instance instance, const std::vector<bool>& initiators) {
  instance.initiators = initiators;
  return instance;
}

// The full search if it is affordable, and otherwise a reduced one.
Ruling rule_plainly(Judge& judge, const Pass& pass, const std::vector<bool>& initiators, Terms terms) {
  if (pass.plan->request.reduce) {
    try {
      Terms full = terms;
      full.reduce = false;
      full.most_states = affordable_states;
      return judge.rule({&initiators, 1}, full);
    } catch (const Outgrown&) {
      terms.reduce = true;
    }
  }
  return judge.rule({&initiators, 1}, terms);
}

// A limit may also be met outside the search: while it is set up, or while a run-time error is traced.
Ruling within_limits(const Pass& pass, const auto& rule) {
  try {
    return rule();
  } catch (const search::Stopped& limit) {
    return {.claims = std::vector<Ruling::OnClaim>(pass.claims.size()), .stopped = limit.what()};
  }
}

void add(Tally& total, const Pass& pass, Ruling ruling, bool keep_going) {
  for (std::size_t i = 0; i < total.claims.size(); ++i) {
    Tally::OnClaim& claim = total.claims[i];
    if (!claim.failing.empty() && !counts_all(*pass.plan, pass.claims[i], keep_going)) {
      continue;
    }
    for (const auto& [row, span] : ruling.claims[i].table) {
      claim.table[row].merge(span);
    }
    if (ruling.claims[i].violated) {
      claim.trace = claim.failing.empty() ? std::move(ruling.claims[i].trace) : std::move(claim.trace);
      claim.failing.push_back(total.judged);
    } else if (!claim.doubt && !ruling.claims[i].doubt.empty()) {
      claim.doubt = {total.judged, std::move(ruling.claims[i].doubt)};
    }
  }
  total.failed = ruling.failed;
  total.failure = std::move(ruling.failure);
  total.stopped = std::move(ruling.stopped);
  total.survey.merge(ruling.survey);
}

SharedEvidence confirmed(Trace trace, const search::Limits& limits) {
  Confirmation confirmation = confirm(trace, limits);
  if (!confirmation.shows) {
    throw std::logic_error("the plain interpreter rejects a run that the search found: " + confirmation.reason);
  }
  return std::make_shared<Evidence>(Evidence{std::move(trace), std::move(confirmation)});
}

}  // namespace

bool counts_all(const Plan& plan, std::uint32_t claim, bool keep_going) {
  const auto expectation = std::ranges::find(plan.claims, claim, &Expectation::claim);
  return keep_going || (expectation != plan.claims.end() && expectation->failing);
}

Tally tally(const Pass& pass, const instance::Group& group, Terms terms, search::Team& team,
            const search::Limits& limits) {
  const std::vector<std::vector<bool>>& sets = group.initiator_sets;
  Tally total{std::vector<Tally::OnClaim>(pass.claims.size())};

  terms.counterexamples = terms.counterexamples && sets.size() == 1 && !pass.sliced();
  std::optional<Judge> judge;

  if (sets.size() > 1 && may_unite_initiator_sets(pass)) {
    Ruling all =
        within_limits(pass, [&] { return judge.emplace(pass, group.instance, team, limits).rule(sets, terms); });
    const auto holds = [](const Ruling::OnClaim& claim) { return !claim.violated && claim.doubt.empty(); };
    if (!all.failed && !all.stopped && std::ranges::all_of(all.claims, holds)) {
      all.survey.notes.insert("one search for all initiator sets");
      add(total, pass, std::move(all), terms.keep_going);
      total.judged = static_cast<std::uint32_t>(sets.size());
      return total;
    }
    judge.reset();
    limits.recover();
  }

  const auto all_decided = [&] {
    for (std::size_t i = 0; i < pass.claims.size(); ++i) {
      if (total.claims[i].failing.empty() || counts_all(*pass.plan, pass.claims[i], terms.keep_going)) {
        return false;
      }
    }
    return !pass.claims.empty() && !pass.plan->expected_states;
  };
  for (; total.judged < sets.size() && !all_decided(); ++total.judged) {
    const std::vector<bool>& initiators = sets[total.judged];
    Ruling ruling = within_limits(pass, [&] {
      if (!judge) {
        judge.emplace(pass, with_initiators(group.instance, initiators), team, limits);
      }
      return judge->rule({&initiators, 1}, terms);
    });
    if (ruling.failed &&
        ruling.survey.reduced) {  // an error ends the search, so what it leaves undecided depends on the order
      ruling = within_limits(pass, [&] { return rule_plainly(*judge, pass, initiators, terms); });
      ruling.failed = true;
    }
    terms.reduce_at_once |= ruling.survey.reduced;
    add(total, pass, std::move(ruling), terms.keep_going);
    if (total.failed || total.stopped) {
      break;
    }
    if (!initiators_are_state(*pass.program, pass.plan->environment)) {
      judge.reset();
    }
  }

  return total;
}

SharedEvidence counterexample(const Pass& pass, std::uint32_t claim, const eval::Instance& instance,
                              std::optional<Trace> at_hand, search::Team& team, const search::Limits& limits) {
  const search::Limits unhurried(limits, search::Limits::usual_grace);
  if (at_hand && at_hand->shortest) {
    return confirmed(std::move(*at_hand), unhurried);
  }
  const Pass alone{pass.plan, pass.plan->program, pass.with_clock,
                   claim == runtime_claim ? pass.claims : std::vector{claim}};
  Judge judge(alone, instance, team, unhurried);
  Ruling ruling = rule_plainly(judge, alone, instance.initiators,
                               {.counterexamples = true, .keep_states = true, .keep_going = true});
  std::optional<Trace>& found = claim == runtime_claim ? ruling.failure : ruling.claims[0].trace;
  if (!found && !at_hand) {
    unhurried.check();
    throw search::Stopped(ruling.stopped.value_or("a run-time error comes before the violation"));
  }
  return confirmed(std::move(found ? *found : *at_hand), unhurried);
}

SharedEvidence witness(const Pass& pass, std::uint32_t claim, const instance::Group& group, search::Team& team,
                       const search::Limits& limits) {
  const Pass alone{pass.plan, pass.plan->program, pass.with_clock, {claim}};
  std::optional<Trace> best;
  std::int64_t worst = 0;
  for (const std::vector<bool>& initiators : group.initiator_sets) {
    Judge judge(alone, with_initiators(group.instance, initiators), team, limits);
    Ruling ruling = rule_plainly(judge, alone, initiators, {.witnesses = true, .keep_states = true});
    Span span;
    for (const auto& row : ruling.claims[0].table) {
      span.merge(row.second);
    }
    const std::int64_t strain = span.strain(pass.program->claims[claim].relation);
    if (ruling.claims[0].trace && (!best || strain > worst)) {
      worst = strain;
      best = std::move(ruling.claims[0].trace);
    }
    if (ruling.claims[0].table.empty()) {
      break;
    }
  }
  return best ? confirmed(std::move(*best), limits) : nullptr;
}

}  // namespace riffle::verify
