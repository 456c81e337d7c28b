#include "verify/clerk.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace riffle::verify {

Clerk::Clerk(const Plan& plan, const Options& options, Ledger& ledger, search::Team& team, const search::Limits& limits)
    : plan_(plan), options_(options), ledger_(ledger), team_(team), limits_(limits) {}

bool Clerk::is_open(const Pass& pass) {
  return std::ranges::any_of(pass.claims, [&](std::uint32_t claim) { return is_open(claim); });
}

std::vector<std::uint32_t> Clerk::open_claims() {
  std::vector<std::uint32_t> open;
  for (const Expectation& expected : plan_.claims) {
    if (is_open(expected.claim)) {
      open.push_back(expected.claim);
    }
  }
  return open;
}

void Clerk::halt_all(const Account::Halt& halt) {
  for (const std::uint32_t claim : open_claims()) {
    account_of(claim).halt = halt;
  }
}

void Clerk::enter_set_aside(const Lot& lot) {
  auto& stretches = ledger_.set_aside;
  for (std::uint64_t at = lot.begin; at < lot.end; at += lot.group.weight) {
    if (std::ranges::binary_search(lot.kept, at)) {
      continue;
    }
    if (stretches.empty() || stretches.back().second != at) {
      stretches.emplace_back(at, at);
    }
    stretches.back().second += lot.group.weight;
  }
}

void Clerk::follow_precedent(const Pass& pass, const Lot& lot) {
  const std::vector<std::uint64_t>& failing = ledger_.bookmark.precedents.at(pass.with_clock).failing;
  for (std::size_t i = 0; i < pass.claims.size(); ++i) {
    account_of(pass.claims[i]).failing += failing.at(i) * lot.group.weight;
  }
  ledger_.survey.notes.insert("one search for all id orders, where the claims do not depend on ids");
}

void Clerk::enter(const Pass& pass, const Lot& lot, const Tally& tally) {
  ledger_.survey.merge(tally.survey);
  if (pass.sliced()) {
    ledger_.survey.notes.insert(pass.with_clock ? "slicing, for time bounds" : "slicing");
  }
  if (lot.group.weight > 1) {
    ledger_.survey.notes.insert("one search for instances that are equal up to renaming");
  }
  Bookmark::Precedent& precedent =
      ledger_.bookmark.precedents[pass.with_clock] = {lot.group.shape, lot.begin - lot.group_begin};
  for (std::size_t i = 0; i < pass.claims.size(); ++i) {
    precedent.failing.push_back(tally.claims[i].failing.size());
    if (is_open(pass.claims[i])) {
      enter_claim(pass, lot, pass.claims[i], tally.claims[i]);
    }
  }
  if (tally.failed) {
    enter_failure(pass, lot, tally);
  }
  for (const std::uint32_t claim : pass.claims) {
    if (tally.stopped && is_open(claim)) {
      Place place = lot.place(pass, tally.judged);
      place.covered = place.instance;
      account_of(claim).halt = {place, *tally.stopped, true};
    }
  }
}

// A step that passes a limit of the interpreter is no error of the model.
void Clerk::enter_failure(const Pass& pass, const Lot& lot, const Tally& tally) {
  Account& runtime = ledger_.runtime;
  convict(runtime, runtime_claim, pass, lot, tally.judged, tally.failure);
  Account::Halt halt{lot.place(pass, tally.judged), "the model has a run-time error"};
  if (const auto failure = runtime.violation ? runtime.violation->evidence->confirmation.failure : std::nullopt;
      failure && failure->past_limit) {
    const lang::Location& where = failure->where;
    halt.why =
        fmt::format("a limit of Riffle's own was met{}: {}",
                    where.source ? fmt::format(" at {}:{}", where.source->path.filename().string(), where.line) : "",
                    failure->message);
    runtime = {.halt = halt};
  }
  halt_all(halt);
}

void Clerk::recall_if_worst(const Piece& piece) {
  for (std::size_t i = 0; i < plan_.claims.size(); ++i) {
    const std::optional<Account::Run>& worst = ledger_.accounts[i].worst;
    if (worst && piece.begin <= worst->place.instance && worst->place.instance < piece.end) {
      worst_.insert_or_assign(plan_.claims[i].claim, without_set_aside(piece));
    }
  }
}

bool Clerk::find_witnesses() {
  bool all = true;
  for (const auto& [claim, group] : worst_) {
    Account& account = account_of(claim);
    if (account.violation || account.halt || account.doubt || account.worst->evidence) {
      continue;
    }
    try {
      const Pass pass{&plan_, plan_.program, account.worst->place.with_clock};
      account.worst->evidence = witness(pass, claim, group, team_, limits_);
      limits_.check();
    } catch (const search::Stopped&) {
      limits_.recover();
      all = false;
    }
  }
  return all;
}

Account& Clerk::account_of(std::uint32_t claim) {
  return ledger_.accounts.at(std::ranges::find(plan_.claims, claim, &Expectation::claim) - plan_.claims.begin());
}

instance::Group Clerk::without_set_aside(const Piece& piece) const {
  instance::Group group = piece.group;
  group.initiator_sets.clear();
  for (std::uint64_t at = piece.begin; const std::vector<bool>& initiators : piece.group.initiator_sets) {
    if (std::ranges::none_of(ledger_.set_aside, [&](const auto& out) { return out.first <= at && at < out.second; })) {
      group.initiator_sets.push_back(initiators);
    }
    at += group.weight;
  }
  return group;
}

void Clerk::enter_claim(const Pass& pass, const Lot& lot, std::uint32_t claim, const Tally::OnClaim& found) {
  Account& account = account_of(claim);
  const lang::Relation relation = plan_.program->claims[claim].relation;
  const std::int64_t before = account.strain(relation);
  for (const auto& [row, span] : found.table) {
    account.enter({lot.place(pass, 0), row, span});
  }
  if (options_.witnesses && (!account.worst || account.strain(relation) > before)) {
    account.worst = {lot.place(pass, 0)};
    worst_.insert_or_assign(claim, lot.group);
  }
  if (found.doubt && !account.doubt) {
    account.doubt = {
        lot.place(pass, found.doubt->instance),
        fmt::format("on {}, {}", instance::describe(lot.instance(found.doubt->instance)), found.doubt->why)};
  }
  account.failing += found.failing.size() * lot.group.weight;
  if (!found.failing.empty() && !account.violation) {
    convict(account, claim, pass, lot, found.failing[0], found.trace);
  }
}

void Clerk::convict(Account& account, std::uint32_t claim, const Pass& pass, const Lot& lot, std::size_t set,
                    std::optional<Trace> trace) {
  const eval::Instance instance = lot.instance(set);
  limits_.recover();
  try {
    account.violation = {lot.place(pass, set), counterexample(pass, claim, instance, std::move(trace), team_, limits_)};
  } catch (const search::Stopped& limit) {
    account.halt = {
        lot.place(pass, set),
        fmt::format("a violation on {} could not be confirmed: {}", instance::describe(instance), limit.what()), true};
  }
}

}  // namespace riffle::verify
