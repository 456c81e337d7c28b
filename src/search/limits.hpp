// Memory, time and Ctrl-C: the reasons to give up on a search.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "search/host.hpp"

namespace riffle::search {

// what() names the limit that was met.
class Stopped : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The same for std::bad_alloc.
inline constexpr const char* no_more_memory = "the system gave no more memory";

enum class Limit : std::uint8_t { none, memory, time, interrupt };

class Limits;

// What the thread that watches the limits sees, every few milliseconds.
struct Reading {
  const Limits* limits = nullptr;
  std::uint64_t most_resident = 0;
  std::uint64_t resident = 0;
  std::optional<std::chrono::steady_clock::time_point> late;  // since when, by the timeout or Ctrl-C
  Limit why_late = Limit::none;
  std::chrono::steady_clock::time_point heeded;  // when work last took notice of a limit that was met
};

// Watches the whole process from a thread of its own, so that asking is one load.
class Limits {
 public:
  using OnReading = std::function<void(const Reading&)>;
  explicit Limits(
      std::uint64_t memory = default_memory_limit(), std::optional<double> seconds = {},
      OnReading on_reading = [](const Reading&) {});

  // The same limits, but time and Ctrl-C stop it so much later: a violation that has been found is worth its trace.
  // The thread of the strict ones watches these too, since the system may have none to spare by now.
  Limits(const Limits& strict, std::chrono::seconds grace);
  static constexpr std::chrono::seconds usual_grace{5};

  Limits(const Limits&) = delete;
  Limits& operator=(const Limits&) = delete;
  ~Limits();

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

  [[nodiscard]] std::uint64_t memory() const { return memory_; }
  [[nodiscard]] Limit met() const { return met_; }

  // Safe in a signal handler.
  void interrupt() { met_.store(Limit::interrupt); }

  // Lets later work go on once a search that met the memory limit has freed what it held.
  void recover() const;

  // Such as "the time limit of 5 s was reached".
  [[nodiscard]] std::string describe(Limit limit) const;

 private:
  [[noreturn]] void stop() const;
  void meet(Limit limit) const;
  void look(Reading& reading) const;

  std::uint64_t memory_;
  std::optional<double> seconds_;
  const Limits* strict_ = nullptr;
  std::chrono::seconds grace_{0};
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  mutable std::atomic<Limit> met_ = Limit::none;
  mutable std::atomic<std::chrono::steady_clock::time_point> heeded_;
  mutable std::mutex mutex_;
  mutable std::vector<const Limits*> lenient_;
  std::jthread watch_;
};

}  // namespace riffle::search
