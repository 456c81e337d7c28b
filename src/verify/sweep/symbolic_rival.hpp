// One check by the symbolic engine that can be paused at any moment, and taken up again with no work lost. It has a
// thread for its stack, which runs only while the caller waits.
#pragma once

#include <exception>
#include <functional>
#include <optional>
#include <semaphore>
#include <string>
#include <thread>

#include "verify/symbolic/symbolic_engine.hpp"

namespace riffle::verify {

class SymbolicRival {
 public:
  using Test = std::function<bool(const SymbolicEffort&)>;

  // All of these must outlive it. Nothing is done yet.
  SymbolicRival(const Pass& pass, const eval::Instance& instance, const search::Limits& limits,
                std::span<const std::vector<bool>> initiator_sets, const SearchOptions& options)
      : pass_(pass), instance_(instance), limits_(limits), initiator_sets_(initiator_sets), options_(options) {}
  SymbolicRival(const SymbolicRival&) = delete;
  SymbolicRival& operator=(const SymbolicRival&) = delete;
  ~SymbolicRival();

  // These throw what the engine does, but for NoSymbolicForm.
  void run_to_end();  // on this thread, and in place of all else
  void run_while(Test may_go_on);

  // If it has met a limit, it begins anew when it next runs.
  void forget_limit();

  [[nodiscard]] bool is_over() const { return result || !why_not.empty(); }
  std::optional<InstanceResult> result;
  std::string why_not;  // it has given up

 private:
  void check(const std::function<void(const SymbolicEffort&)>& on_effort);
  void work();

  const Pass& pass_;
  const eval::Instance& instance_;
  const search::Limits& limits_;
  std::span<const std::vector<bool>> initiator_sets_;
  const SearchOptions& options_;

  Test may_go_on_;  // empty: it is to unwind
  std::exception_ptr error_;
  std::binary_semaphore resumed_{0};
  std::binary_semaphore paused_{0};
  std::jthread thread_;
};

}  // namespace riffle::verify
