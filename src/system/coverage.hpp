// The points of a program that have been reached: code that ran, messages sent, and premises found true.
#pragma once

#include <algorithm>
#include <atomic>
#include <span>
#include <vector>

#include "lang/program.hpp"

namespace riffle::system {

// Shared by all threads.
class Coverage {
 public:
  explicit Coverage(const lang::Program& program) : reached_(program.points.size()) {}

  void add(lang::PointId point) {
    if (!has(point)) {  // a store would take the cache line from the other threads
      reached_[point] = true;
    }
  }
  void add(std::span<const lang::PointId> points) {
    for (const lang::PointId point : points) {
      add(point);
    }
  }

  [[nodiscard]] bool has(lang::PointId point) const { return reached_[point].load(std::memory_order_relaxed); }
  [[nodiscard]] std::vector<bool> all() const { return {reached_.begin(), reached_.end()}; }
  // While no other thread adds any.
  void restore(const std::vector<bool>& all) { std::ranges::copy(all, reached_.begin()); }

 private:
  std::vector<std::atomic<bool>> reached_;
};

}  // namespace riffle::system
