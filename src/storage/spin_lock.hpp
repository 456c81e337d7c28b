// A lock for sections of a few dozen instructions, where putting a thread to sleep costs far more than waiting.
#pragma once

#include <atomic>
#include <thread>

namespace riffle::storage {

class SpinLock {
 public:
  void lock() {
    constexpr int spins_before_yielding = 200;
    while (held_.exchange(true, std::memory_order_acquire)) {
      for (int spins = 0; held_.load(std::memory_order_relaxed); ++spins) {
        if (spins >= spins_before_yielding) {
          std::this_thread::yield();
        }
      }
    }
  }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_ = false;
};

}  // namespace riffle::storage
