// The engine that looks for violations by random walks. It never finds that a claim holds.
#pragma once

#include <deque>
#include <map>
#include <span>
#include <vector>

#include "search/thread_pool.hpp"
#include "verify/engine/engine.hpp"
#include "verify/random/swarm.hpp"

namespace riffle::verify::random {

// It walks the whole model, not a slice, so that its runs are traces as they stand.
class Hunt {
 public:
  // All of these must outlive it. Throws lang::Error.
  Hunt(const Pass& pass, const eval::Instance& instance, std::span<const std::vector<bool>> initiator_sets,
       search::ThreadPool& pool, const search::Limits& limits);

  // Walks until it has done so much work in all, or is over. A unit is one rule looked up. Throws search::Stopped.
  void run_until(std::uint64_t work);

  [[nodiscard]] bool has_found(std::uint32_t claim) const { return found_.contains(claim); }
  // Every claim that a run can violate is violated, or there is a run-time error.
  [[nodiscard]] bool is_over() const;

  // Adds the violations that the result lacks, each with its trace.
  void add_to(InstanceResult& result) const;

 private:
  // A fixed number of lanes walk side by side, so that the outcome is the same at any number of threads.
  struct Lane {
    Swarm swarm;
    std::uint64_t walks = 0;
    std::uint64_t work_on_runs = 0;
    std::optional<Trace> found;

    [[nodiscard]] std::uint64_t work() const { return swarm.work() + work_on_runs; }
  };

  void walk(Lane& lane);
  void enter(Lane& lane, Trace trace);
  void close_polished();
  [[nodiscard]] Trace trace_of(Lane& lane, const Run& run) const;
  bool shows(Lane& lane, const Trace& trace) const;
  std::optional<Trace> judge_whole(Lane& lane, Trace trace) const;

  const Pass& pass_;
  std::span<const std::vector<bool>> initiator_sets_;
  search::ThreadPool& pool_;
  const search::Limits& limits_;
  eval::Machine machine_;
  system::ReferenceSystem reference_;
  std::vector<ClaimCase> claim_cases_;
  std::vector<bool> open_;  // by claim case
  std::deque<Lane> lanes_;
  std::uint64_t allowed_ = 0;  // for each lane, so far
  std::map<std::uint32_t, Trace> found_;
  std::map<std::uint32_t, unsigned> polishing_;  // the turns for which a violated claim stays open, for shorter runs
};

}  // namespace riffle::verify::random
