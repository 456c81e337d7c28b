// The family is taken a window of parts at a time. Which searches run, and on what terms, changes only between
// windows, and results are entered in the family's order. So nothing depends on the number of threads, or on where a
// sweep was interrupted.
#include "verify/sweep/sweep.hpp"

#include <algorithm>
#include <chrono>

#include "lang/digest.hpp"
#include "verify/reduce/passes.hpp"
#include "verify/reduce/soundness.hpp"
#include "verify/sweep/engines.hpp"
#include "verify/sweep/recorder.hpp"
#include "verify/sweep/schedule.hpp"
#include "verify/sweep/shards.hpp"

namespace riffle::verify {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::uint64_t largest_window = 512;
constexpr int polls_in_a_rehearsal = 2000;

// A family is spared the limits for so long, so that a small one is named and counted even if no time is left.
constexpr std::chrono::milliseconds time_to_count{200};

// How long threads work ahead of the sweep state, if it is being kept.
constexpr std::chrono::milliseconds work_between_entries{500};

std::string digest_of_inputs(const Plan& plan, const instance::Family& family) {
  auto sources = plan.filter ? plan.filter->program->sources : decltype(lang::Program::sources){};
  sources.append_range(family.sources);
  return lang::digest(sources);
}

class Sweep {
 public:
  Sweep(const Plan& plan, const Options& options, const search::Limits& limits, Progress& progress,
        SweepState& sweep_state, const Checkpointer& checkpointer, instance::Family family, Clock::time_point began)
      : plan_(plan),
        options_(options),
        limits_(limits),
        progress_(progress),
        sweep_state_(sweep_state),
        cursor_(sweep_state.cursor),
        checkpointer_(checkpointer),
        clocked_(began),
        pool_(options.threads),
        family_(std::move(family)),
        parts_(family_, options.shard) {
    const std::string inputs = digest_of_inputs(plan, family_);
    if (sweep_state.family.empty()) {
      sweep_state = {family_.description, family_.size, inputs, 0, std::vector<ClaimRecord>(plan.claims.size())};
      sweep_state.ids_folded = family_.ids_folded;
    } else if (sweep_state.inputs != inputs) {
      throw lang::Error(plan.where, "a file that this check reads has changed since the sweep began",
                        "to start again, remove the file given to --resume");
    }
    if (plan.filter && !family_.named) {
      filter_ = make_passes(*plan.filter, {plan.filter->claims[0].claim}).front();
    }
    progress.family_size = family_.size / options.shard.count;
    progress.instances = cursor_.entered;
    progress.states = sweep_state.stats.states;
  }

  void run() && {
    if (cursor_.done) {
      return;
    }
    passes_ = make_passes(plan_, cursor_.planned);
    for (advance(); next_ && !recorder_.open_claims().empty();) {
      if (cursor_.left == 0 || next_->group.instance.size() != cursor_.nodes) {
        open_window();
      }
      std::vector<WorkUnit> window;
      for (; next_ && window.size() < cursor_.left && next_->group.instance.size() == cursor_.nodes; advance()) {
        window.push_back({std::move(*next_)});
      }
      sweep(window);
      limits_.recover();
    }
    if (cut_short_) {
      keep(true);
      recorder_.halt_all({{cursor_.position, false, cursor_.position, cursor_.position}, *cut_short_, true});
    }
    cursor_.done = recorder_.find_witnesses();
    keep(false);
  }

 private:
  [[nodiscard]] bool is_entered(const FamilyPart& part) const {
    return part.group.range ? part.end <= cursor_.position : part.begin < cursor_.position;
  }

  // Passes over the parts of other shards, and those entered before.
  void advance() {
    try {
      for (next_ = parts_.deal(); !parts_.exhausted() && (!next_ || is_entered(*next_)); next_ = parts_.deal()) {
        if (next_) {
          recorder_.recall_if_worst(*next_);
        }
      }
    } catch (const search::Stopped& limit) {
      next_.reset();
      cut_short_ = limit.what();
    }
  }

  // A window holds one size of instance, so that a small counterexample does not wait for large searches.
  void open_window() {
    cursor_.left = cursor_.window = std::clamp<std::uint64_t>(2 * cursor_.window, 1, largest_window);
    cursor_.nodes = next_->group.instance.size();
    cursor_.reduce_at_once = sweep_state_.stats.reduced;
    if (const std::vector<std::uint32_t> open = recorder_.open_claims(); open != cursor_.planned) {
      passes_ = make_passes(plan_, cursor_.planned = open);
      cursor_.precedents.clear();
    }
  }

  Schedule schedule(SearchOptions search_options) {
    search_options.reduce = plan_.request.reduce;
    search_options.progress = &progress_;
    return {search_options, pool_, limits_, checkpointer_ ? std::optional(work_between_entries) : std::nullopt};
  }

  // Takes out of the group the instances on which the other spec has the wrong verdict.
  void apply_filter(WorkUnit& unit, const GroupResult& group_result) const {
    if (group_result.stopped || group_result.failed) {
      unit.halt = {{unit.group_begin, false, unit.begin, unit.begin},
                   group_result.stopped.value_or("the spec of 'only where' has a run-time error"),
                   group_result.stopped.has_value()};
      return;
    }
    if (const auto& doubt = group_result.claims[0].doubt) {
      unit.halt = {{unit.group_begin, false, unit.begin, unit.begin},
                   "the claim of 'only where' is undecided: " + doubt->why};
      return;
    }
    std::vector<std::vector<bool>> all = std::exchange(unit.group.initiator_sets, {});
    for (std::uint32_t at = 0; at < all.size(); ++at) {
      const bool violated = std::ranges::binary_search(group_result.claims[0].failing, at);
      if (violated == (plan_.filter->claims[0].verdict == Verdict::violated)) {
        unit.group.initiator_sets.push_back(std::move(all[at]));
        unit.kept.push_back(unit.begin + (at * unit.group.weight));
      }
    }
  }

  void apply_filter(std::vector<WorkUnit>& window) {
    if (!filter_) {
      return;
    }
    Schedule searches = schedule({.keep_going = true});
    for (const WorkUnit& unit : window) {
      searches.add(*filter_, unit.group);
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
    return may_ignore_ids(pass) && plan_.program->dependence.ids && !filter_;
  }

  void sweep(std::vector<WorkUnit>& window) {
    apply_filter(window);
    Schedule searches = schedule({.reduce_at_once = cursor_.reduce_at_once,
                                  .counterexamples = family_.size == 1,
                                  .keep_going = options_.keep_going});
    std::map<bool, SweepCursor::Precedent> latest = cursor_.precedents;
    for (WorkUnit& unit : window) {
      if (unit.halt || unit.group.initiator_sets.empty()) {
        continue;
      }
      for (const Pass& pass : passes_) {
        const SweepCursor::Precedent own{unit.group.shape, unit.begin - unit.group_begin};
        const auto [last, first] = latest.try_emplace(pass.with_clock, own);
        const bool known =
            goes_by_shape(pass) && !first && last->second.shape == own.shape && last->second.offset == own.offset;
        last->second = own;
        unit.jobs.push_back(known ? std::nullopt : std::optional(searches.add(pass, unit.group)));
      }
    }
    for (const WorkUnit& unit : window) {
      if (recorder_.open_claims().empty()) {
        return;
      }
      if (const Outcome outcome = unit.group.range ? judge_range(unit, searches) : Outcome::settled;
          outcome == Outcome::settled) {
        enter(unit, searches);
      } else {
        take_apart(unit, outcome == Outcome::violated);
      }
    }
  }

  enum class Outcome : std::uint8_t { settled, violated, undecided };

  Outcome judge_range(const WorkUnit& unit, Schedule& searches) {
    if (unit.begin < cursor_.position) {
      return Outcome::violated;  // or at least an earlier attempt took it apart
    }
    for (std::size_t p = 0; p < passes_.size(); ++p) {
      if (!recorder_.is_open(passes_[p])) {
        continue;
      }
      const GroupResult& result = searches.result(unit.jobs[p].value());
      for (std::size_t i = 0; result.judged > 0 && i < result.claims.size(); ++i) {
        if ((!result.claims[i].failing.empty() || result.claims[i].doubt) && recorder_.is_open(passes_[p].claims[i])) {
          return result.claims[i].doubt ? Outcome::undecided : Outcome::violated;
        }
      }
      if (result.judged == 0) {
        return result.failed ? Outcome::violated : Outcome::undecided;
      }
    }
    return Outcome::settled;
  }

  // Halving a range finds its first failing set in a few searches. If no search could decide it, its sets are listed.
  // The pieces cover the same positions, and together count as one part of the window.
  void take_apart(const WorkUnit& whole, bool by_halves) {
    std::uint64_t begin = whole.begin;
    const auto take = [&](instance::Group group) {
      const std::uint64_t end = begin + group.size();
      if (end > cursor_.position && !recorder_.open_claims().empty()) {
        if (auto& sets = group.initiator_sets; !group.range && begin < cursor_.position) {
          group = group.with(
              {sets.begin() + static_cast<std::ptrdiff_t>((cursor_.position - begin) / group.weight), sets.end()});
        }
        group.shape = ~begin;  // like no other
        cursor_.left += end < whole.end ? 1 : 0;
        std::vector<WorkUnit> alone{{{group, end - group.size(), end - group.size(), end}}};
        sweep(alone);
      }
      begin = end;
    };
    for (const instance::SetRange& part : by_halves ? whole.group.range->parts() : std::vector{*whole.group.range}) {
      if (by_halves && part.size() > instance::max_sets_in_group) {
        take(whole.group.with(part));
        continue;
      }
      const auto lists = instance::batches(part.sets());
      for (auto sets = lists(); sets && !recorder_.open_claims().empty(); sets = lists()) {
        take(whole.group.with(std::move(*sets)));
      }
    }
  }

  // All its searches come first, so that the sweep state can be kept as it was before one that met a limit.
  void enter(const WorkUnit& unit, Schedule& searches) {
    std::vector<const GroupResult*> tallies(unit.jobs.size());
    bool stopped = unit.halt.has_value();
    for (std::size_t p = 0; p < tallies.size() && (p == 0 || tallies[p - 1] == nullptr || !tallies[p - 1]->failed);
         ++p) {
      if (!recorder_.is_open(passes_[p])) {
        searches.hold_back(passes_[p]);
      } else if (unit.jobs[p]) {
        tallies[p] = &searches.result(*unit.jobs[p]);
        stopped |= tallies[p]->stopped.has_value();
      }
    }
    if (stopped) {
      keep(true);
    }
    for (std::size_t p = 0; p < tallies.size(); ++p) {
      if (tallies[p] != nullptr) {
        recorder_.enter(passes_[p], unit, *tallies[p]);
      } else if (recorder_.is_open(passes_[p])) {
        recorder_.follow_precedent(passes_[p], unit);
      }
    }
    if (unit.halt) {
      recorder_.halt_all(*unit.halt);
    } else if (filter_) {
      recorder_.enter_set_aside(unit);
    }
    cursor_.position = unit.end;
    cursor_.entered += unit.end - unit.begin;
    --cursor_.left;
    progress_.instances = cursor_.entered;
    keep(false);
  }

  void keep(bool last_chance) {
    const auto now = Clock::now();
    sweep_state_.seconds += std::chrono::duration<double>(now - std::exchange(clocked_, now)).count();
    if (checkpointer_ && !sweep_state_.met_limit()) {
      checkpointer_(last_chance || cursor_.done);
    }
  }

  const Plan& plan_;
  const Options& options_;
  const search::Limits& limits_;
  Progress& progress_;
  SweepState& sweep_state_;
  SweepCursor& cursor_;
  const Checkpointer& checkpointer_;
  Clock::time_point clocked_;
  search::ThreadPool pool_;
  SweepRecorder recorder_{plan_, options_, sweep_state_, pool_, limits_};
  instance::Family family_;
  ShardSplitter parts_;
  std::optional<FamilyPart> next_;
  std::optional<std::string> cut_short_;  // by this limit, on the way to the next part

  std::vector<Pass> passes_;
  std::optional<Pass> filter_;
};

}  // namespace

void sweep(const Plan& plan, const Options& options, const search::Limits& limits, Progress& progress,
           SweepState& sweep_state, const Checkpointer& checkpointer) {
  limits.recover();
  const Clock::time_point began = Clock::now();
  const auto poll = [&] {
    if (Clock::now() - began > time_to_count) {
      limits.check();
    }
  };
  instance::Family family;
  try {
    // A group for every initiator set cannot be dealt to shards, and has no one instance for a witness.
    family = open_family(
        plan, poll,
        {sweep_state.family.empty() || sweep_state.ids_folded, options.shard.count == 1 && !options.witnesses});
  } catch (const search::Stopped& limit) {
    // Nothing kept from an earlier attempt counts, as the files that it rests on may have changed.
    sweep_state = halted(plan, limit.what());
    sweep_state.seconds = std::chrono::duration<double>(Clock::now() - began).count();
    return;
  }
  Sweep(plan, options, limits, progress, sweep_state, checkpointer, std::move(family), began).run();
}

SweepState halted(const Plan& plan, const std::string& why) {
  return {.records = std::vector(plan.claims.size(), ClaimRecord{.halt = ClaimRecord::Halt{{}, why, true}})};
}

void rehearse(const Plan& plan, const search::Limits& limits) try {
  int polls = 0;
  const instance::Family family = open_family(plan,
                                              [&] {
                                                if (++polls > polls_in_a_rehearsal) {
                                                  throw search::Stopped("the family is slow to list");
                                                }
                                              },
                                              {true, true});
  if (plan.filter) {
    return;  // the first instance may be set aside
  }
  Pass pass{&plan, plan.program};
  std::ranges::transform(plan.claims, std::back_inserter(pass.claims), &Expectation::claim);
  search::ThreadPool alone(1);
  make_engine(pass, family.next().value().instance, alone, limits);
} catch (const search::Stopped&) {
  return;  // the sweep will report a limit
} catch (const std::bad_alloc&) {
  return;
}

}  // namespace riffle::verify
