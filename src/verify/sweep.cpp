// The family is taken a window of pieces at a time. Which searches run, and on what terms, changes only between
// windows, and results are entered in the family's order. So nothing depends on the number of threads, or on where a
// sweep was interrupted.
#include "verify/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "lang/digest.hpp"
#include "verify/ledger.hpp"
#include "verify/liveness.hpp"
#include "verify/passes.hpp"
#include "verify/pieces.hpp"
#include "verify/schedule.hpp"

namespace riffle::verify {
namespace {

constexpr std::uint64_t largest_window = 512;
constexpr int polls_in_a_rehearsal = 2000;

// A family is spared the limits for so long, so that a small one is named and counted even if no time is left.
constexpr std::chrono::milliseconds time_to_count{200};

// How long threads work ahead of the ledger, if it is being kept.
constexpr std::chrono::milliseconds work_between_entries{500};

// A piece on its way through a window.
struct Lot : Piece {
  std::vector<std::uint64_t> kept;               // by `only where`: the positions of the sets that it left in the group
  std::optional<Account::Halt> halt;             // of `only where`
  std::vector<std::optional<std::size_t>> jobs;  // for each pass; none if it has a precedent

  [[nodiscard]] Place place(const Pass& pass, std::size_t set) const {
    const std::uint64_t at = kept.empty() ? begin + (set * group.weight) : kept[set];
    return {group_begin, pass.with_clock, at, at + group.weight};
  }
};

std::string digest_of_inputs(const Plan& plan, const instance::Family& family) {
  auto sources = plan.filter ? plan.filter->program->sources : decltype(lang::Program::sources){};
  if (family.source) {
    sources.push_back(family.source);
  }
  return lang::digest(sources);
}

class Sweep {
 public:
  Sweep(const Plan& plan, const Options& options, const search::Limits& limits, Progress& progress, Ledger& ledger,
        const Keeper& keeper, instance::Family family)
      : plan_(plan),
        options_(options),
        limits_(limits),
        progress_(progress),
        ledger_(ledger),
        mark_(ledger.bookmark),
        keeper_(keeper),
        team_(options.threads),
        family_(std::move(family)),
        pieces_(family_, options.shard) {
    const std::string inputs = digest_of_inputs(plan, family_);
    if (ledger.family.empty()) {
      ledger = {family_.description, family_.size, inputs, 0, std::vector<Account>(plan.claims.size())};
    } else if (ledger.inputs != inputs) {
      throw lang::Error(plan.where, "a file that this check reads has changed since the sweep began",
                        "to start again, remove the file given to --resume");
    }
    if (plan.filter && !family_.named) {
      filter_ = make_passes(*plan.filter, {plan.filter->claims[0].claim}).front();
    }
    progress.family_size = family_.size / options.shard.count;
    progress.instances = mark_.entered;
    progress.states = ledger.survey.states;
  }

  void run() && {
    if (mark_.done) {
      return;
    }
    passes_ = make_passes(plan_, mark_.planned);
    for (advance(); next_ && !open_claims().empty();) {
      if (mark_.left == 0 || next_->group.instance.size() != mark_.nodes) {
        open_window();
      }
      std::vector<Lot> window;
      for (; next_ && window.size() < mark_.left && next_->group.instance.size() == mark_.nodes; advance()) {
        window.push_back({std::move(*next_)});
      }
      sweep(window);
      limits_.recover();
    }
    if (cut_short_) {
      keep(true);
      halt_all({{mark_.position, false, mark_.position, mark_.position}, *cut_short_, true});
    }
    mark_.done = find_witnesses();
    keep(false);
  }

 private:
  // Passes over the pieces of other shards, and those entered before.
  void advance() {
    try {
      for (next_ = pieces_.deal(); !pieces_.exhausted() && (!next_ || next_->begin < mark_.position);
           next_ = pieces_.deal()) {
        recall_if_worst();
      }
    } catch (const search::Stopped& limit) {
      next_.reset();
      cut_short_ = limit.what();
    }
  }

  [[nodiscard]] instance::Group without_set_aside(const Piece& piece) const {
    instance::Group group = piece.group;
    group.initiator_sets.clear();
    for (std::uint64_t at = piece.begin; const std::vector<bool>& initiators : piece.group.initiator_sets) {
      if (std::ranges::none_of(ledger_.set_aside,
                               [&](const auto& out) { return out.first <= at && at < out.second; })) {
        group.initiator_sets.push_back(initiators);
      }
      at += group.weight;
    }
    return group;
  }

  void recall_if_worst() {
    for (std::size_t i = 0; next_ && i < plan_.claims.size(); ++i) {
      const std::optional<Account::Run>& worst = ledger_.accounts[i].worst;
      if (worst && next_->begin <= worst->place.instance && worst->place.instance < next_->end) {
        worst_.insert_or_assign(plan_.claims[i].claim, without_set_aside(*next_));
      }
    }
  }

  // A window holds one size of instance, so that a small counterexample does not wait for large searches.
  void open_window() {
    mark_.left = mark_.window = std::clamp<std::uint64_t>(2 * mark_.window, 1, largest_window);
    mark_.nodes = next_->group.instance.size();
    mark_.reduce_at_once = ledger_.survey.reduced;
    if (const std::vector<std::uint32_t> open = open_claims(); open != mark_.planned) {
      passes_ = make_passes(plan_, mark_.planned = open);
      mark_.precedents.clear();
    }
  }

  Schedule schedule(Terms terms) {
    terms.reduce = plan_.request.reduce;
    terms.progress = &progress_;
    return {terms, team_, limits_, keeper_ ? std::optional(work_between_entries) : std::nullopt};
  }

  // Takes out of the group the instances on which the other spec has the wrong verdict.
  void apply_filter(Lot& lot, const Tally& tally) const {
    if (tally.stopped || tally.failed) {
      lot.halt = {{lot.group_begin, false, lot.begin, lot.begin},
                  tally.stopped.value_or("the spec of 'only where' has a run-time error"),
                  tally.stopped.has_value()};
      return;
    }
    std::vector<std::vector<bool>> all = std::exchange(lot.group.initiator_sets, {});
    for (std::uint32_t at = 0; at < all.size(); ++at) {
      const bool violated = std::ranges::binary_search(tally.claims[0].failing, at);
      if (violated == (plan_.filter->claims[0].verdict == Verdict::violated)) {
        lot.group.initiator_sets.push_back(std::move(all[at]));
        lot.kept.push_back(lot.begin + (at * lot.group.weight));
      }
    }
  }

  void apply_filter(std::vector<Lot>& window) {
    if (!filter_) {
      return;
    }
    Schedule searches = schedule({.keep_going = true});
    for (const Lot& lot : window) {
      searches.add(*filter_, lot.group);
    }
    for (std::size_t i = 0; i < window.size(); ++i) {
      apply_filter(window[i], searches.result(i));
      if (window[i].halt) {
        window.resize(i + 1);
      }
    }
  }

  // Groups that differ only in their ids are one to a pass that cannot see ids.
  [[nodiscard]] bool goes_by_shape(const Pass& pass) const {
    return plan_.request.reduce && !pass.program->sight.ids && plan_.program->sight.ids && !filter_;
  }

  void sweep(std::vector<Lot>& window) {
    apply_filter(window);
    Schedule searches = schedule({.reduce_at_once = mark_.reduce_at_once,
                                  .counterexamples = family_.size == 1,
                                  .keep_going = options_.keep_going});
    std::map<bool, Bookmark::Precedent> latest = mark_.precedents;
    for (Lot& lot : window) {
      if (lot.halt || lot.group.initiator_sets.empty()) {
        continue;
      }
      for (const Pass& pass : passes_) {
        const Bookmark::Precedent own{lot.group.shape, lot.begin - lot.group_begin};
        const auto [last, first] = latest.try_emplace(pass.with_clock, own);
        const bool known =
            goes_by_shape(pass) && !first && last->second.shape == own.shape && last->second.offset == own.offset;
        last->second = own;
        lot.jobs.push_back(known ? std::nullopt : std::optional(searches.add(pass, lot.group)));
      }
    }
    for (const Lot& lot : window) {
      if (!open_claims().empty()) {
        enter(lot, searches);
      }
    }
  }

  // All its searches come first, so that the ledger can be kept as it was before one that met a limit.
  void enter(const Lot& lot, Schedule& searches) {
    std::vector<const Tally*> tallies(lot.jobs.size());
    bool stopped = lot.halt.has_value();
    for (std::size_t p = 0; p < tallies.size() && (p == 0 || tallies[p - 1] == nullptr || !tallies[p - 1]->failed);
         ++p) {
      if (!is_open(passes_[p])) {
        searches.hold_back(passes_[p]);
      } else if (lot.jobs[p]) {
        tallies[p] = &searches.result(*lot.jobs[p]);
        stopped |= tallies[p]->stopped.has_value();
      }
    }
    if (stopped) {
      keep(true);
    }
    for (std::size_t p = 0; p < tallies.size(); ++p) {
      if (tallies[p] != nullptr) {
        enter(passes_[p], lot, *tallies[p]);
      } else if (is_open(passes_[p])) {
        follow_precedent(passes_[p], lot);
      }
    }
    if (lot.halt) {
      halt_all(*lot.halt);
    } else if (filter_) {
      enter_set_aside(lot);
    }
    mark_.position = lot.end;
    mark_.entered += lot.end - lot.begin;
    --mark_.left;
    progress_.instances = mark_.entered;
    keep(false);
  }

  void enter_set_aside(const Lot& lot) {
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

  void follow_precedent(const Pass& pass, const Lot& lot) {
    const std::vector<std::uint64_t>& failing = mark_.precedents.at(pass.with_clock).failing;
    for (std::size_t i = 0; i < pass.claims.size(); ++i) {
      account_of(pass.claims[i]).failing += failing.at(i) * lot.group.weight;
    }
    ledger_.survey.notes.insert("one search for all id orders, where the claims do not depend on ids");
  }

  void enter(const Pass& pass, const Lot& lot, const Tally& tally) {
    ledger_.survey.merge(tally.survey);
    if (pass.sliced()) {
      ledger_.survey.notes.insert(pass.with_clock ? "slicing, for time bounds" : "slicing");
    }
    if (lot.group.weight > 1) {
      ledger_.survey.notes.insert("one search for instances that are equal up to renaming");
    }
    Bookmark::Precedent& precedent = mark_.precedents[pass.with_clock] = {lot.group.shape, lot.begin - lot.group_begin};
    for (std::size_t i = 0; i < pass.claims.size(); ++i) {
      precedent.failing.push_back(tally.claims[i].failing.size());
      if (is_open(pass.claims[i])) {
        enter_claim(pass, lot, pass.claims[i], tally.claims[i]);
      }
    }
    if (tally.failed) {
      convict(ledger_.runtime, runtime_claim, pass, lot, tally.judged, tally.failure);
      halt_all({lot.place(pass, tally.judged), "the model has a run-time error"});
    }
    for (const std::uint32_t claim : pass.claims) {
      if (tally.stopped && is_open(claim)) {
        Place place = lot.place(pass, tally.judged);
        place.covered = place.instance;
        account_of(claim).halt = {place, *tally.stopped, true};
      }
    }
  }

  void enter_claim(const Pass& pass, const Lot& lot, std::uint32_t claim, const Tally::OnClaim& found) {
    Account& account = account_of(claim);
    const std::int64_t before = account.greatest();
    for (const auto& [row, span] : found.table) {
      account.enter({lot.place(pass, 0), row, span});
    }
    if (options_.witnesses && (!account.worst || account.greatest() > before)) {
      account.worst = {lot.place(pass, 0)};
      worst_.insert_or_assign(claim, lot.group);
    }
    account.failing += found.failing.size() * lot.group.weight;
    if (!found.failing.empty() && !account.violation) {
      convict(account, claim, pass, lot, found.failing[0], found.trace);
    }
  }

  // A violation is never reported without a run that the plain interpreter has confirmed.
  void convict(Account& account, std::uint32_t claim, const Pass& pass, const Lot& lot, std::size_t set,
               std::optional<Trace> trace) {
    eval::Instance instance = lot.group.instance;
    instance.initiators = lot.group.initiator_sets[set];
    limits_.recover();
    try {
      account.violation = {lot.place(pass, set),
                           counterexample(pass, claim, instance, std::move(trace), team_, limits_)};
    } catch (const search::Stopped& limit) {
      account.halt = {
          lot.place(pass, set),
          fmt::format("a violation on {} could not be confirmed: {}", instance::describe(instance), limit.what()),
          true};
    }
  }

  // Returns false if a limit was in the way. The verdicts need no witness.
  bool find_witnesses() {
    bool all = true;
    for (const auto& [claim, group] : worst_) {
      Account& account = account_of(claim);
      if (account.violation || account.halt || account.worst->evidence) {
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

  Account& account_of(std::uint32_t claim) {
    return ledger_.accounts.at(std::ranges::find(plan_.claims, claim, &Expectation::claim) - plan_.claims.begin());
  }
  bool is_open(std::uint32_t claim) { return verify::is_open(plan_, options_, claim, account_of(claim)); }
  bool is_open(const Pass& pass) {
    return std::ranges::any_of(pass.claims, [&](std::uint32_t claim) { return is_open(claim); });
  }

  std::vector<std::uint32_t> open_claims() {
    std::vector<std::uint32_t> open;
    for (const Expectation& expected : plan_.claims) {
      if (is_open(expected.claim)) {
        open.push_back(expected.claim);
      }
    }
    return open;
  }

  void halt_all(const Account::Halt& halt) {
    for (const std::uint32_t claim : open_claims()) {
      account_of(claim).halt = halt;
    }
  }

  void keep(bool last_chance) {
    const auto now = std::chrono::steady_clock::now();
    ledger_.seconds += std::chrono::duration<double>(now - std::exchange(clocked_, now)).count();
    if (keeper_ && !ledger_.met_limit()) {
      keeper_(last_chance || mark_.done);
    }
  }

  const Plan& plan_;
  const Options& options_;
  const search::Limits& limits_;
  Progress& progress_;
  Ledger& ledger_;
  Bookmark& mark_;
  const Keeper& keeper_;
  std::chrono::steady_clock::time_point clocked_ = std::chrono::steady_clock::now();
  search::Team team_;
  instance::Family family_;
  Pieces pieces_;
  std::optional<Piece> next_;
  std::optional<std::string> cut_short_;  // by this limit, on the way to the next piece

  std::vector<Pass> passes_;
  std::optional<Pass> filter_;
  std::map<std::uint32_t, instance::Group> worst_;  // where to look for each claim's witness
};

}  // namespace

void sweep(const Plan& plan, const Options& options, const search::Limits& limits, Progress& progress, Ledger& ledger,
           const Keeper& keeper) {
  limits.recover();
  const auto poll = [&limits, from = std::chrono::steady_clock::now() + time_to_count] {
    if (std::chrono::steady_clock::now() > from) {
      limits.check();
    }
  };
  instance::Family family;
  try {
    family = open_family(plan, poll);
  } catch (const search::Stopped& limit) {
    // Nothing kept from an earlier attempt counts, as the files that it rests on may have changed.
    ledger = {.accounts = std::vector(plan.claims.size(), Account{.halt = Account::Halt{{}, limit.what(), true}})};
    return;
  }
  Sweep(plan, options, limits, progress, ledger, keeper, std::move(family)).run();
}

void rehearse(const Plan& plan, const search::Limits& limits) try {
  int polls = 0;
  const instance::Family family = open_family(plan, [&] {
    if (++polls > polls_in_a_rehearsal) {
      throw search::Stopped("the family is slow to list");
    }
  });
  if (plan.filter) {
    return;  // the first instance may be set aside
  }
  Pass pass{&plan, plan.program};
  std::ranges::transform(plan.claims, std::back_inserter(pass.claims), &Expectation::claim);
  search::Team alone(1);
  translate(Space(pass, family.next().value().instance, alone, limits));
} catch (const search::Stopped&) {
  return;  // the sweep will report a limit
}

CheckResult run_check(const Plan& plan, const Options& options, const search::Limits& limits, Progress& progress) {
  Ledger ledger;
  sweep(plan, options, limits, progress, ledger);
  return conclude(plan, options, ledger);
}

}  // namespace riffle::verify
