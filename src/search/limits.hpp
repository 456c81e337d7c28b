// Memory, time and Ctrl-C: the reasons to give up on a search.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <thread>

namespace riffle::search {

// what() names the limit that was met.
class Stopped : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Nine tenths of what the machine, or this process's cgroup, has.
std::uint64_t default_memory_limit();

// The cores that this process may use, by its affinity mask and its cgroup's quota.
unsigned default_threads();

// Watches the whole process from a thread of its own, so that asking is one load.
class Limits {
 public:
  explicit Limits(std::uint64_t memory = default_memory_limit(), std::optional<double> seconds = {});

  // The same limits, but time and Ctrl-C stop it so much later: a violation that has been found is worth its trace.
  Limits(const Limits& strict, std::chrono::seconds grace);
  static constexpr std::chrono::seconds usual_grace{5};

  // Throws Stopped once a limit is met.
  void check() const {
    if (met_.load(std::memory_order_relaxed) != Limit::none) {
      stop();
    }
  }

  // Throws Stopped if so many more bytes would pass the memory limit.
  void reserve(std::uint64_t bytes) const;

  // As reserve(), but of memory alone, and it may outlive this: reports are still written when the time is up.
  using MemoryCheck = std::function<void(std::uint64_t bytes)>;
  [[nodiscard]] MemoryCheck memory_check(const char* activity) const;

  // Safe in a signal handler.
  void interrupt() { met_.store(Limit::interrupt); }

  // Lets later work go on once a search that met the memory limit has freed what it held.
  void recover() const;

 private:
  enum class Limit : std::uint8_t { none, memory, time, interrupt };
  [[noreturn]] void stop() const;
  void meet(Limit limit) const;
  std::jthread watch(std::function<Limit()> overdue);

  std::uint64_t memory_;
  std::optional<double> seconds_;
  mutable std::atomic<Limit> met_ = Limit::none;
  std::jthread watch_;
};

}  // namespace riffle::search
