// The family is taken a window of groups at a time. Which claims are open, and so which searches run, changes only
// between windows, and results are entered in the family's order. So nothing depends on the number of threads.
#include "verify/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <deque>

#include "verify/fairness.hpp"
#include "verify/tally.hpp"

namespace riffle::verify {
namespace {

using instance::Group;
using lang::ClaimKind;

constexpr std::size_t largest_window = 512;

// A search with more states than this is worth all threads, and too large to run one to a thread.
constexpr std::uint64_t most_states_alone = 1'000'000;

struct Job {
  const Pass* pass = nullptr;
  const Group* group = nullptr;
  std::optional<Tally> tally;
};

// The family must tell apart all that either spec can.
instance::Family open_family(const Plan& plan) {
  lang::Program both = *plan.program;
  if (plan.filter) {
    const lang::Sight& other = plan.filter->program->sight;
    both.sight = {both.sight.ids || other.ids, both.sight.order || other.order,
                  both.sight.initiators || other.initiators, both.sight.orientation || other.orientation};
  }
  return instance::open_family(both, plan.request);
}

// On a persistent network, messages that differ only in a dropped field become one. Faults, throttles and ages can
// tell.
bool merging_shows(const system::Environment& environment, bool timed) {
  return environment.order == system::Order::persistent &&
         (environment.faulty() || !environment.throttles.empty() || environment.clocked || timed);
}

// Time bounds need a clock, which multiplies the states, so they get a search of their own.
std::vector<Pass> make_passes(const Plan& plan, const std::vector<std::uint32_t>& claims) {
  std::vector<Pass> passes{{&plan, plan.program, false}, {&plan, plan.program, true}};
  for (const std::uint32_t claim : claims) {
    const bool timed = plan.program->claims[claim].kind == ClaimKind::time_bound && !plan.environment.clocked;
    passes[timed ? 1 : 0].claims.push_back(claim);
  }
  std::erase_if(passes, [](const Pass& pass) { return pass.claims.empty(); });
  for (Pass& pass : passes) {
    const bool for_coverage = &pass == &passes.front();
    const bool may_slice = plan.request.reduce && !merging_shows(plan.environment, pass.with_clock);
    if (auto slice = may_slice ? lang::slice(*plan.program, pass.claims, for_coverage) : std::nullopt) {
      pass.program = std::make_shared<const lang::Program>(std::move(*slice));
    }
  }
  return passes;
}

class Sweep {
 public:
  Sweep(const Plan& plan, const Options& options, const search::Limits& limits, Progress& progress)
      : plan_(plan),
        options_(options),
        limits_(limits),
        progress_(progress),
        team_(options.threads),
        family_(open_family(plan)),
        result_{plan, family_.description, family_.size} {
    for (const Expectation& expected : plan.claims) {
      result_.claims.push_back({.claim = expected.claim,
                                .name = plan.program->claims[expected.claim].name,
                                .verdict = Verdict::holds,
                                .expected = expected.verdict,
                                .expected_failing = expected.failing});
      if (counts_all(plan, expected.claim, options.keep_going)) {
        result_.claims.back().failing = 0;
      }
      open_.push_back(expected.claim);
    }
    if (plan.filter && !family_.named) {
      filter_ = make_passes(*plan.filter, {plan.filter->claims[0].claim}).front();
    }
    progress.family_size = family_.size;
    progress.instances = 0;
    progress.states = 0;
  }

  CheckResult run() && {
    const auto began = std::chrono::steady_clock::now();
    next_ = family_.next();
    for (std::size_t size = 1; next_ && !open_.empty(); size = std::min(2 * size, largest_window)) {
      if (planned_ != open_) {
        passes_ = make_passes(plan_, planned_ = open_);
        by_shape_.assign(passes_.size(), {});
      }
      sweep(take_window(size));
    }
    finish();
    result_.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    return std::move(result_);
  }

 private:
  // A window holds one size of instance, so that a small counterexample does not wait for large searches.
  std::vector<Group> take_window(std::size_t size) {
    std::vector<Group> window;
    while (next_ && window.size() < size && (window.empty() || next_->instance.size() == window[0].instance.size())) {
      window.push_back(*std::exchange(next_, family_.next()));
    }
    return window;
  }

  void run_jobs(std::deque<Job>& jobs, Terms terms) {
    terms.reduce = plan_.request.reduce;
    terms.progress = &progress_;
    if (team_.size() > 1 && jobs.size() > 1) {
      std::atomic<std::size_t> next = 0;
      team_.run([&](unsigned) {
        search::Team alone(1);
        Terms small = terms;
        small.most_states = most_states_alone;
        for (std::size_t at = next++; at < jobs.size(); at = next++) {
          try {
            jobs[at].tally = tally(*jobs[at].pass, *jobs[at].group, small, alone, limits_);
          } catch (const Outgrown&) {
            next = jobs.size();  // the rest are likely to be as large
          } catch (const lang::Error&) {
            next = jobs.size();  // to be met again below, in the family's order
          }
        }
      });
    }
    for (Job& job : jobs) {
      if (!job.tally || job.tally->stopped) {
        limits_.recover();
        job.tally = tally(*job.pass, *job.group, terms, team_, limits_);
      }
      if (job.tally->stopped) {
        return;
      }
    }
  }

  // Takes out of the groups the instances on which the other spec has the wrong verdict.
  std::vector<std::uint64_t> apply_filter(std::vector<Group>& window) {
    std::vector<std::uint64_t> set_aside(window.size());
    std::deque<Job> jobs;
    for (std::size_t i = 0; filter_ && i < window.size(); ++i) {
      jobs.push_back({&*filter_, &window[i]});
    }
    run_jobs(jobs, {.keep_going = true});
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      const Tally& tally = jobs[i].tally.value();
      if (tally.stopped || tally.failed) {
        close_all(tally.stopped.value_or("the spec of 'only where' has a run-time error"));
        window.clear();
        break;
      }
      std::vector<std::vector<bool>> kept;
      for (std::uint32_t at = 0; std::vector<bool> & initiators : window[i].initiator_sets) {
        const bool violated = std::ranges::binary_search(tally.claims[0].failing, at++);
        if (violated == (plan_.filter->claims[0].verdict == Verdict::violated)) {
          kept.push_back(std::move(initiators));
        }
      }
      set_aside[i] = (window[i].initiator_sets.size() - kept.size()) * window[i].weight;
      window[i].initiator_sets = std::move(kept);
    }
    return set_aside;
  }

  // Groups that differ only in their ids are one to a pass that cannot see ids.
  [[nodiscard]] bool goes_by_shape(const Pass& pass) const {
    return plan_.request.reduce && !pass.program->sight.ids && plan_.program->sight.ids && !filter_;
  }

  void sweep(std::vector<Group> window) {
    const std::vector<std::uint64_t> set_aside = apply_filter(window);
    std::vector<std::vector<const Job*>> answers(window.size());  // for each group and pass; null for the last window's
    std::vector<std::deque<Job>> jobs(passes_.size());
    for (std::size_t p = 0; p < passes_.size(); ++p) {
      std::uint64_t shape = by_shape_[p] ? by_shape_[p]->first : ~std::uint64_t{0};
      for (std::size_t i = 0; i < window.size(); ++i) {
        if (!window[i].initiator_sets.empty() && (!goes_by_shape(passes_[p]) || shape != window[i].shape)) {
          jobs[p].push_back({&passes_[p], &window[i]});
        } else if (!window[i].initiator_sets.empty()) {
          survey_.notes.insert("one search for all id orders, where the claims do not depend on ids");
        }
        shape = window[i].shape;
        answers[i].push_back(jobs[p].empty() ? nullptr : &jobs[p].back());
      }
      run_jobs(
          jobs[p],
          {.reduce_at_once = survey_.reduced, .counterexamples = family_.size == 1, .keep_going = options_.keep_going});
    }
    for (std::size_t i = 0; i < window.size() && !open_.empty(); ++i) {
      std::size_t covered = 0;
      for (std::size_t p = 0; p < passes_.size() && !window[i].initiator_sets.empty(); ++p) {
        const Job* job = answers[i][p];
        if (const Tally* tally = job == nullptr ? &by_shape_[p].value().second : job->tally ? &*job->tally : nullptr) {
          covered = std::max(covered, enter(passes_[p], window[i], *tally, job != nullptr && job->group == &window[i]));
        }
      }
      result_.set_aside += set_aside[i];
      result_.instances += (covered * window[i].weight) + set_aside[i];
    }
    for (std::size_t p = 0; p < passes_.size(); ++p) {
      if (goes_by_shape(passes_[p]) && !jobs[p].empty() && jobs[p].back().tally) {
        by_shape_[p] = {jobs[p].back().group->shape, std::move(*jobs[p].back().tally)};
      }
    }
    progress_.instances = result_.instances;
  }

  ClaimResult& result_of(std::uint32_t claim) { return *std::ranges::find(result_.claims, claim, &ClaimResult::claim); }
  [[nodiscard]] bool is_open(std::uint32_t claim) const { return std::ranges::count(open_, claim) > 0; }

  void leave_undecided(std::uint32_t claim, const std::string& why) {
    ClaimResult& result = result_of(claim);
    result.verdict = result.verdict == Verdict::violated ? Verdict::violated : Verdict::incomplete;
    result.why_incomplete = why;
    result.failing.reset();
    std::erase(open_, claim);
  }

  void close_all(const std::string& why) {
    while (!open_.empty()) {
      leave_undecided(open_.front(), why);
    }
  }

  // A violation is never reported without a run that the plain interpreter has confirmed.
  void convict(ClaimResult& result, const Pass& pass, const Group& group, std::size_t at, std::optional<Trace> trace) {
    eval::Instance instance = group.instance;
    instance.initiators = group.initiator_sets[at];
    limits_.recover();
    try {
      result.evidence = counterexample(pass, result.claim, instance, std::move(trace), team_, limits_);
      result.verdict = Verdict::violated;
    } catch (const search::Stopped& limit) {
      leave_undecided(result.claim, fmt::format("a violation on {} could not be confirmed: {}",
                                                instance::describe(instance), limit.what()));
    }
  }

  // Returns how many of the group's instances it has covered.
  std::size_t enter(const Pass& pass, const Group& group, const Tally& tally, bool searched) {
    if (std::ranges::none_of(pass.claims, [&](std::uint32_t claim) { return is_open(claim); })) {
      return 0;
    }
    if (searched) {
      survey_.merge(tally.survey);

      note_reductions(pass, group);
    }
    std::size_t covered = 0;
    for (std::size_t i = 0; i < pass.claims.size(); ++i) {
      if (is_open(pass.claims[i])) {
        enter_claim(pass, group, result_of(pass.claims[i]), tally.claims[i]);
        const bool closed = !is_open(pass.claims[i]);
        covered = std::max<std::size_t>(
            covered, closed ? tally.claims[i].failing[0] + 1 : tally.judged + (tally.failed ? 1 : 0));
      }
    }
    if (tally.failed) {
      result_.claims.push_back(
          {runtime_claim, runtime_claim_name, Verdict::incomplete, plan_.expected_runtime.value_or(Verdict::holds)});
      convict(result_.claims.back(), pass, group, tally.judged, tally.failure);
      close_all("the model has a run-time error");
    }
    for (const std::uint32_t claim : pass.claims) {
      if (tally.stopped && is_open(claim)) {
        leave_undecided(claim, *tally.stopped);
      }
    }
    return covered;
  }

  void enter_claim(const Pass& pass, const Group& group, ClaimResult& result, const Tally::OnClaim& found) {
    const std::optional<Span> before = result.span();
    for (const auto& [row, span] : found.table) {
      result.table[row].merge(span);
    }
    if (options_.witnesses && (!worst_.contains(result.claim) || (before && result.span().value().max > before->max))) {
      worst_.insert_or_assign(result.claim, std::pair(pass, group));
    }
    if (found.failing.empty()) {
      return;
    }
    if (result.failing) {
      *result.failing += found.failing.size() * group.weight;
    } else if (!plan_.expected_states) {
      std::erase(open_, result.claim);
    }
    if (result.verdict != Verdict::violated) {
      convict(result, pass, group, found.failing[0], found.trace);
    }
  }

  void note_reductions(const Pass& pass, const Group& group) {
    if (pass.sliced()) {
      survey_.notes.insert(pass.with_clock ? "slicing, for time bounds" : "slicing");
    }
    if (group.weight > 1) {
      survey_.notes.insert("one search for instances that are equal up to renaming");
    }
  }

  void finish() {
    if (result_.set_aside == family_.size) {
      throw lang::Error(plan_.where, "'only where' leaves no instance to check");
    }
    for (const auto& [claim, place] : worst_) {
      try {
        if (ClaimResult& result = result_of(claim); result.verdict == Verdict::holds) {
          result.evidence = witness(place.first, claim, place.second, team_, limits_);
        }
      } catch (const search::Stopped&) {
        limits_.recover();  // the verdict needs no witness
      }
    }
    const bool whole = result_.instances == family_.size && !open_.empty();
    if (plan_.expected_runtime && result_.claims.back().claim != runtime_claim) {
      result_.claims.push_back(
          {runtime_claim, runtime_claim_name, whole ? Verdict::holds : Verdict::incomplete, *plan_.expected_runtime});
    }
    result_.states = survey_.states;
    result_.transitions = survey_.transitions;
    // The search never sees the states that `initially` drops.
    result_.cut = survey_.cut ||
                  std::ranges::count(plan_.program->cutoffs, lang::Cutoff::Kind::initially, &lang::Cutoff::kind) > 0;
    result_.reductions = survey_.notes;
    describe_assumptions();
    if (whole && result_.finished() &&
        std::ranges::any_of(open_, [&](auto claim) { return result_of(claim).verdict == Verdict::holds; })) {
      report_coverage();
    }
  }

  void describe_assumptions() {
    const lang::Program& program = *plan_.program;
    for (const lang::Cutoff& cutoff : program.cutoffs) {
      const char* keyword = lang::Cutoff::keywords.at(static_cast<std::size_t>(cutoff.kind));
      result_.cutoffs.insert(fmt::format("{} {}: {}", keyword, cutoff.name, cutoff.text));
    }
    for (const system::Throttle& throttle : plan_.environment.throttles) {
      result_.cutoffs.insert(fmt::format("throttle {} {}", program.event_names[throttle.action], throttle.backlog));
    }
    if (std::ranges::any_of(plan_.claims,
                            [&](const auto& at) { return program.claims[at.claim].kind == ClaimKind::ltl; })) {
      result_.fairness = describe_fairness(program);
    }
  }

  void report_coverage() {
    for (lang::PointId point = 0; point < survey_.reached.size(); ++point) {
      const std::optional<std::uint32_t> claim = plan_.program->points[point].claim;
      if (!survey_.reached[point] && (!claim || (is_open(*claim) && result_of(*claim).verdict == Verdict::holds))) {
        result_.unreached.push_back(point);
      }
    }
    // A message that was delivered but stays, or that guards count where it lies, has not gone unread.
    for (const std::uint32_t kind : survey_.unread) {
      if (plan_.environment.order != system::Order::persistent && !plan_.program->messages[kind].read_in_inbox) {
        result_.unread.insert(kind);
      }
    }
  }

  const Plan& plan_;
  const Options& options_;
  const search::Limits& limits_;
  Progress& progress_;
  search::Team team_;
  instance::Family family_;
  std::optional<Group> next_;
  CheckResult result_;

  std::vector<std::uint32_t> open_;     // the claims still to be tried on further instances
  std::vector<std::uint32_t> planned_;  // those that the passes were made for
  std::vector<Pass> passes_;
  std::optional<Pass> filter_;
  std::vector<std::optional<std::pair<std::uint64_t, Tally>>> by_shape_;  // each pass's latest
  std::map<std::uint32_t, std::pair<Pass, Group>> worst_;                 // where to look for each claim's witness
  Survey survey_;
};

}  // namespace

CheckResult run_check(const Plan& plan, const Options& options, const search::Limits& limits, Progress& progress) {
  limits.recover();
  return Sweep(plan, options, limits, progress).run();
}

}  // namespace riffle::verify
