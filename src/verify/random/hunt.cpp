#include "verify/random/hunt.hpp"

#include <algorithm>
#include <stdexcept>

#include "verify/random/shrink.hpp"
#include "verify/trace/confirm.hpp"

namespace riffle::verify::random {
namespace {

using lang::ClaimKind;

constexpr std::size_t lane_count = 2;
constexpr std::uint64_t work_in_a_turn = 200'000;
constexpr unsigned turns_for_polishing = 100;
constexpr unsigned turns_for_a_shrinking = 12;
constexpr std::uint64_t work_on_futures_in_a_turn = 40'000;
constexpr std::size_t surely_short = 12;            // steps
constexpr std::uint64_t work_for_a_plain_step = 4;  // and field
constexpr std::uint64_t walks_for_whole_runs = 2;   // their share of the work is at most one in so many
constexpr std::uint64_t overdraft = 12;  // no whole run is tried that would cost far more than all the turns so far

}  // namespace

Hunt::Hunt(const Pass& pass, const eval::Instance& instance, std::span<const std::vector<bool>> initiator_sets,
           search::ThreadPool& pool, const search::Limits& limits)
    : pass_(pass),
      initiator_sets_(initiator_sets),
      pool_(pool),
      limits_(limits),
      machine_(*pass.plan->program, instance, pass.plan->parameters.on(instance)),
      reference_(machine_, pass.environment(), [&limits] { limits.check(); }),
      claim_cases_(claim_cases_of(pass, machine_)) {
  for (const ClaimCase& claim_case : claim_cases_) {
    open_.push_back(claim_case.kind != ClaimKind::reachable && !claim_case.what.trivial);
  }
  while (lanes_.size() < lane_count) {
    lanes_.push_back({Swarm(reference_, claim_cases_, initiator_sets, (pass.plan->seed * lane_count) + lanes_.size())});
  }
}

bool Hunt::is_over() const { return has_found(runtime_claim) || !std::ranges::contains(open_, true); }

// The same run on the reference system.
Trace Hunt::trace_of(Lane& lane, const Run& run) const {
  eval::Instance instance = machine_.instance();
  instance.initiators = initiator_sets_[run.initiator_set];
  const Plan& plan = *pass_.plan;
  const auto model = std::make_shared<ReferenceModel>(plan.program, plan.settings, instance, pass_.with_clock, limits_);
  Trace trace{.reference_model = model, .shortest = false};
  trace.start = model->reference.starts(instance.initiators).with(run.ways);
  const auto take = [&](const auto& fits) {
    limits_.check();
    std::vector<system::Step> steps = model->reference.steps(trace.state(trace.steps.size()));
    lane.work_on_runs += work_for_a_plain_step * run.states[0].size() * steps.size();
    const auto step = std::ranges::find_if(steps, fits);
    std::move(step, std::min(step + 1, steps.end()), std::back_inserter(trace.steps));
    return step != steps.end();
  };
  for (std::size_t at = 0; at < run.labels.size(); ++at) {
    const system::State next = lane.swarm.decode(run.states[at + 1]);
    const system::Action& action = lane.swarm.action(run.labels[at]);
    if (!take([&](const system::Step& step) {
          return step.arrives() && step.next == next && system::Action(step.event, step.outcome) == action;
        })) {
      throw std::logic_error("a walk and the plain interpreter disagree about a run");
    }
  }
  if (run.fails) {
    trace.claim = runtime_claim;
    if (!run.states.empty() && !confirm(trace, limits_).shows) {
      take([](const system::Step& step) { return !step.throttled && step.outcome.failure; });
    }
  }
  return trace;
}

// To judge what can still happen, the plain interpreter lists the states that follow, so those must be few. A formula
// asks that of every state of its run.
bool Hunt::shows(Lane& lane, const Trace& trace) const {
  limits_.check();
  lane.work_on_runs += work_for_a_plain_step * reference_.size() * (trace.steps.size() + 100);
  if (trace.claim != runtime_claim) {
    const lang::Claim& claim = machine_.program().claims[trace.claim];
    if ((claim.uses_can || claim.kind == ClaimKind::recoverable) &&
        !lane.swarm.has_small_future(trace.state(claim.kind == ClaimKind::ltl ? 0 : trace.steps.size()))) {
      return false;
    }
  }
  return confirm(trace, limits_).shows;
}

// Tries one claim case on the run as it is, staying in its last state, and going round its longest loop.
std::optional<Trace> Hunt::judge_whole(Lane& lane, Trace trace) const {
  std::vector<const ClaimCase*> candidates;
  for (std::size_t index = 0; index < claim_cases_.size(); ++index) {
    candidates.insert(candidates.end(), open_[index] && !is_tested_on_the_way(claim_cases_[index]) ? 1 : 0,
                      &claim_cases_[index]);
  }
  const ClaimCase& chosen = *candidates[lane.swarm.below(candidates.size())];
  trace.claim = chosen.claim;
  trace.case_index = chosen.case_index;
  if (shows(lane, trace)) {
    return trace;
  }
  if (trace.loop = trace.steps.size(); chosen.kind == ClaimKind::ltl && shows(lane, trace)) {
    return trace;
  }
  if (chosen.kind != ClaimKind::ltl && chosen.kind != ClaimKind::terminates && !lang::is_bound(chosen.kind)) {
    return {};
  }
  // A walk takes no step that changes nothing, so those come here.
  const system::State last = trace.state(trace.steps.size());
  for (system::Step& step : trace.reference_model->reference.steps(last)) {
    if (step.arrives() && step.next == last) {
      trace.steps.push_back(std::move(step));
    }
  }
  return close_longest_loop(trace) && shows(lane, trace) ? std::optional(trace) : std::nullopt;
}

void Hunt::walk(Lane& lane) {
  limits_.check();
  const Run& run = lane.swarm.walk(open_);
  ++lane.walks;
  const auto is_whole = [&, index = std::size_t{0}](const ClaimCase& claim_case) mutable {
    return open_[index++] && !is_tested_on_the_way(claim_case);
  };
  if (run.fails || run.broken) {
    lane.found = trace_of(lane, run);
    lane.found->claim = run.fails ? runtime_claim : claim_cases_[*run.broken].claim;
    lane.found->case_index = run.fails ? 0 : claim_cases_[*run.broken].case_index;
  } else if (!run.states.empty() &&
             run.labels.size() * run.states[0].size() * reference_.size() <= overdraft * allowed_ &&
             walks_for_whole_runs * lane.work_on_runs <= lane.work() &&
             std::ranges::count_if(claim_cases_, is_whole) > 0) {
    lane.found = judge_whole(lane, trace_of(lane, run));
  }
}

void Hunt::enter(Lane& lane, Trace trace) {
  const auto [best, first] = found_.try_emplace(trace.claim, trace);
  if (first && trace.claim != runtime_claim) {
    polishing_[trace.claim] = turns_for_polishing;
  }
  if (first || polishing_.contains(trace.claim)) {
    const std::uint64_t before = lane.swarm.work();
    Trace shorter = shrink(
        std::move(trace), [&](const Trace& tried) { return shows(lane, tried); }, [&] { return lane.swarm.work(); });
    const unsigned turns = turns_for_a_shrinking + ((lane.swarm.work() - before) / work_on_futures_in_a_turn);
    unsigned& left = polishing_[shorter.claim];
    left = shorter.steps.size() <= surely_short ? 0 : left - std::min(left, turns);
    if (shorter.steps.size() <= best->second.steps.size()) {
      best->second = std::move(shorter);
    }
  }
}

void Hunt::close_polished() {
  std::erase_if(polishing_, [&](auto& entry) {
    for (std::size_t index = 0; entry.second == 0 && index < claim_cases_.size(); ++index) {
      open_[index] = open_[index] && claim_cases_[index].claim != entry.first;
    }
    return entry.second == 0;
  });
  for (auto& [claim, left] : polishing_) {
    --left;
  }
}

void Hunt::run_until(std::uint64_t work) {
  while (!is_over() && (allowed_ * lane_count < work || !polishing_.empty())) {
    allowed_ += work_in_a_turn;
    const auto due = std::ranges::count_if(lanes_, [&](const Lane& lane) { return lane.work() < allowed_; });
    pool_.share_out(lanes_.size(), due > 1, [&](std::size_t index, unsigned /*member*/) {
      for (Lane& lane = lanes_[index]; !lane.found && lane.work() < allowed_;) {
        walk(lane);
      }
    });
    for (Lane& lane : lanes_) {
      if (std::optional<Trace> trace = std::exchange(lane.found, std::nullopt)) {
        enter(lane, std::move(*trace));
      }
    }
    close_polished();
  }
}

void Hunt::add_to(InstanceResult& result) const {
  result.stats.engines.insert(EngineKind::random);
  for (const Lane& lane : lanes_) {
    result.stats.walks += lane.walks;
  }
  for (auto [claim, trace] : found_) {
    trace.is_costly = true;
    if (claim == runtime_claim) {
      result.failed = true;
      result.failure = std::move(trace);
    } else if (auto& own = result.claims[std::ranges::find(pass_.claims, claim) - pass_.claims.begin()];
               !own.violated) {
      own = {.violated = true, .trace = std::move(trace)};
    }
  }
}

}  // namespace riffle::verify::random
