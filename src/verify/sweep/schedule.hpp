// Decides which searches run one to a thread, and which get all threads. No result depends on it.
#pragma once

#include <chrono>
#include <optional>
#include <set>
#include <vector>

#include "verify/sweep/group_check.hpp"

namespace riffle::verify {

class Schedule {
 public:
  // With a `slice`, no search is started ahead of its turn later than so long after the question that led to it.
  Schedule(SearchOptions search_options, search::ThreadPool& pool, const search::Limits& limits,
           std::optional<std::chrono::milliseconds> slice = {})
      : search_options_(std::move(search_options)), pool_(pool), limits_(limits), slice_(slice) {}

  // Returns the job's number. All jobs are added before the first is asked for.
  std::size_t add(const Pass& pass, const instance::Group& group);

  // To be asked in ascending order. Throws lang::Error only for this job.
  const GroupResult& result(std::size_t job);

  // The remaining jobs of this pass run only when they are asked for.
  void hold_back(const Pass& pass) { held_back_.insert(&pass); }

 private:
  struct Job {
    const Pass* pass = nullptr;
    const instance::Group* group = nullptr;
    std::optional<GroupResult> group_result;
    bool too_much = false;  // for one thread
  };

  void run_ahead(std::size_t first);

  SearchOptions search_options_;
  search::ThreadPool& pool_;
  const search::Limits& limits_;
  std::optional<std::chrono::milliseconds> slice_;
  std::vector<Job> jobs_;
  std::set<const Pass*> held_back_;
};

}  // namespace riffle::verify
