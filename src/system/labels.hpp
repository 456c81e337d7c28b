// The actions that the labels of edges stand for, shared by all threads.
#pragma once

#include <atomic>
#include <vector>

#include "storage/interner.hpp"
#include "system/action.hpp"
#include "system/rules.hpp"

namespace riffle::system {

// A label's number is `label >> label_shift`. Number 0 is an action of no node that sends nothing.
class Labels {
 public:
  explicit Labels(std::size_t points) : reached_(points) { actions_.intern({}); }

  // Without flags.
  Label of(const Action& action) { return actions_.intern(action) << label_shift; }

  [[nodiscard]] std::uint32_t size() const { return actions_.size(); }
  [[nodiscard]] const Action& action(std::uint32_t number) const { return actions_[number].key; }

  void note_taken(const Action& action) {
    for (const lang::PointId point : action.points) {
      if (!reached_[point].load(std::memory_order_relaxed)) {
        reached_[point] = true;
      }
    }
  }
  [[nodiscard]] bool reached(lang::PointId point) const { return reached_[point]; }

 private:
  storage::Interner<Action> actions_;
  std::vector<std::atomic<bool>> reached_;
};

}  // namespace riffle::system
