// Proves, from the steps seen so far, that all paths to a state are equally long.
//
// Each local state gets a ledger from the first path that reached it: the node's steps, and for each kind of message
// its sends less its receives. Another path to it differs from that ledger by a residue. Two paths to one global state
// leave the same messages in flight, so their difference is a sum of residues that is zero for every kind. If no such
// sum is nonzero in steps, the paths are equally long. That is linear algebra, done modulo a prime above any depth.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "system/action.hpp"
#include "system/rules.hpp"
#include "system/spin_lock.hpp"

namespace riffle::system {

class Grading {
 public:
  explicit Grading(const World& world);

  [[nodiscard]] bool holds() const { return holds_.load(std::memory_order_relaxed); }

  // Local states are given by the numbers of their fields.
  void add_start(const State& state, const Values& values);
  void add_step(const Event& event, const Action& action, std::uint32_t before, std::uint32_t after);

 private:
  using Ledger = std::vector<std::int64_t>;  // each kind of message, then the steps

  std::span<std::int32_t> ledger(NodeId node, std::uint32_t local, const Ledger& if_new);
  void add_residue(Ledger& residue);

  std::atomic<bool> holds_;
  SpinLock mutex_;
  std::size_t kinds_;
  std::vector<std::vector<std::int32_t>> ledgers_;  // for each node, end to end, each followed by 1 if it is known
  std::vector<Ledger> basis_;                       // of the residues, by their first nonzero kind
  Ledger first_start_;
  Ledger scratch_;
};

}  // namespace riffle::system
