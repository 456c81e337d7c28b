// The family is taken a window of pieces at a time. Which searches run, and on what terms, changes only between
// windows, and results are entered in the family's order. So nothing depends on the number of threads, or on where a
// sweep was interrupted.
#include "verify/sweep.hpp"

#include <algorithm>
#include <chrono>

#include "lang/digest.hpp"
#include "verify/clerk.hpp"
#include "verify/liveness.hpp"
#include "verify/passes.hpp"
#include "verify/pieces.hpp"
#include "verify/schedule.hpp"
#include "verify/soundness.hpp"

namespace riffle::verify {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::uint64_t largest_window = 512;
constexpr int polls_in_a_rehearsal = 2000;

// A family is spared the limits for so long, so that a small one is named and counted even if no time is left.
constexpr std::chrono::milliseconds time_to_count{200};

// How long threads work ahead of the ledger, if it is being kept.
constexpr std::chrono::milliseconds work_between_entries{500};

std::string digest_of_inputs(const Plan& plan, const instance::Family& family) {
  auto sources = plan.filter ? plan.filter->program->sources : decltype(lang::Program::sources){};
  sources.insert(sources.end(), family.sources.begin(), family.sources.end());
  return lang::digest(sources);
}

class Sweep {
 public:
  Sweep(const Plan& plan, const Options& options, const search::Limits& limits, Progress& progress, Ledger& ledger,
        const Keeper& keeper, instance::Family family, Clock::time_point began)
      : plan_(plan),
        options_(options),
        limits_(limits),
        progress_(progress),
        ledger_(ledger),
        mark_(ledger.bookmark),
        keeper_(keeper),
        clocked_(began),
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
    for (advance(); next_ && !clerk_.open_claims().empty();) {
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
      clerk_.halt_all({{mark_.position, false, mark_.position, mark_.position}, *cut_short_, true});
    }
    mark_.done = clerk_.find_witnesses();
    keep(false);
  }

 private:
  // Passes over the pieces of other shards, and those entered before.
  void advance() {
    try {
      for (next_ = pieces_.deal(); !pieces_.exhausted() && (!next_ || next_->begin < mark_.position);
           next_ = pieces_.deal()) {
        if (next_) {
          clerk_.recall_if_worst(*next_);
        }
      }
    } catch (const search::Stopped& limit) {
      next_.reset();
      cut_short_ = limit.what();
    }
  }

  // A window holds one size of instance, so that a small counterexample does not wait for large searches.
  void open_window() {
    mark_.left = mark_.window = std::clamp<std::uint64_t>(2 * mark_.window, 1, largest_window);
    mark_.nodes = next_->group.instance.size();
    mark_.reduce_at_once = ledger_.survey.reduced;
    if (const std::vector<std::uint32_t> open = clerk_.open_claims(); open != mark_.planned) {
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
    if (const auto& doubt = tally.claims[0].doubt) {
      lot.halt = {{lot.group_begin, false, lot.begin, lot.begin},
                  "the claim of 'only where' is undecided: " + doubt->why};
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
    return may_ignore_ids(pass) && plan_.program->sight.ids && !filter_;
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
      if (!clerk_.open_claims().empty()) {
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
      if (!clerk_.is_open(passes_[p])) {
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
        clerk_.enter(passes_[p], lot, *tallies[p]);
      } else if (clerk_.is_open(passes_[p])) {
        clerk_.follow_precedent(passes_[p], lot);
      }
    }
    if (lot.halt) {
      clerk_.halt_all(*lot.halt);
    } else if (filter_) {
      clerk_.enter_set_aside(lot);
    }
    mark_.position = lot.end;
    mark_.entered += lot.end - lot.begin;
    --mark_.left;
    progress_.instances = mark_.entered;
    keep(false);
  }

  void keep(bool last_chance) {
    const auto now = Clock::now();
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
  Clock::time_point clocked_;
  search::Team team_;
  Clerk clerk_{plan_, options_, ledger_, team_, limits_};
  instance::Family family_;
  Pieces pieces_;
  std::optional<Piece> next_;
  std::optional<std::string> cut_short_;  // by this limit, on the way to the next piece

  std::vector<Pass> passes_;
  std::optional<Pass> filter_;
};

}  // namespace

void sweep(const Plan& plan, const Options& options, const search::Limits& limits, Progress& progress, Ledger& ledger,
           const Keeper& keeper) {
  limits.recover();
  const Clock::time_point began = Clock::now();
  const auto poll = [&] {
    if (Clock::now() - began > time_to_count) {
      limits.check();
    }
  };
  instance::Family family;
  try {
    family = open_family(plan, poll);
  } catch (const search::Stopped& limit) {
    // Nothing kept from an earlier attempt counts, as the files that it rests on may have changed.
    ledger = halted(plan, limit.what());
    ledger.seconds = std::chrono::duration<double>(Clock::now() - began).count();
    return;
  }
  Sweep(plan, options, limits, progress, ledger, keeper, std::move(family), began).run();
}

Ledger halted(const Plan& plan, const std::string& why) {
  return {.accounts = std::vector(plan.claims.size(), Account{.halt = Account::Halt{{}, why, true}})};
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
} catch (const std::bad_alloc&) {
  return;
}

}  // namespace riffle::verify
