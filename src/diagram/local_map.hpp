// What a transition does to one level.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "diagram/forest.hpp"

namespace riffle::diagram {

// For each value, those that it can become. One that is listed twice counts as two steps.
class LocalMap {
 public:
  using Compute = std::function<void(Number from, std::vector<Number>& to)>;

  // A value's targets are computed when they are first asked for. Without a function, they are only those added.
  explicit LocalMap(Level level, Compute compute = {}) : level_(level), compute_(std::move(compute)) {}

  [[nodiscard]] Level level() const { return level_; }

  // Good until this map is next asked about another value, or changed.
  std::span<const Number> operator()(Number from) {
    if (from >= entries_.size() || entries_[from] == unknown) {
      if (!compute_) {
        return {};
      }
      fill(from);
    }
    const Number& entry = entries_[from];
    if (entry < first_list) {
      return {&entry, 1};
    }
    return entry == nothing ? std::span<const Number>() : lists_[entry - first_list];
  }

  void add(Number from, Number to) {
    Number& entry = entry_of(from);
    if (entry >= nothing) {
      entry = to;
    } else if (entry < first_list) {
      lists_.push_back({entry, to});
      entry = first_list + static_cast<Number>(lists_.size() - 1);
    } else {
      lists_[entry - first_list].push_back(to);
    }
  }

  // Of what was computed.
  void forget() {
    entries_.clear();
    lists_.clear();
  }

  // The values from which Relation::count_steps() has seen a step use this map.
  [[nodiscard]] const std::vector<Number>& used() const { return used_; }
  [[nodiscard]] bool is_used(Number from) const { return from < is_used_.size() && is_used_[from]; }
  void mark_used(Number from) {
    if (!is_used(from)) {
      is_used_.resize(entries_.size());
      is_used_[from] = true;
      used_.push_back(from);
    }
  }

 private:
  static constexpr Number unknown = ~Number{0};
  static constexpr Number nothing = unknown - 1;
  static constexpr Number first_list = Number{1} << 31U;

  Number& entry_of(Number from) {
    if (from >= entries_.size()) {
      entries_.resize(std::size_t{from} + 1, unknown);
    }
    return entries_[from];
  }

  void fill(Number from) {
    std::vector<Number> targets;
    compute_(from, targets);
    entry_of(from) = nothing;
    for (const Number to : targets) {
      add(from, to);
    }
  }

  Level level_;
  Compute compute_;
  std::vector<Number> entries_;  // a single target, or else one of the constants, or a list
  std::vector<std::vector<Number>> lists_;
  std::vector<bool> is_used_;
  std::vector<Number> used_;
};

}  // namespace riffle::diagram
