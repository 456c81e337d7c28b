// What a transition does to one level.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "diagram/forest.hpp"

namespace riffle::diagram {

// Some values, in the order in which they were added.
class Marks {
 public:
  [[nodiscard]] const std::vector<Number>& values() const { return values_; }
  [[nodiscard]] bool has(Number value) const { return value < has_.size() && has_[value]; }
  void add(Number value) {
    if (!has(value)) {
      has_.resize(std::max<std::size_t>(has_.size(), value + 1));
      has_[value] = true;
      values_.push_back(value);
    }
  }

 private:
  std::vector<bool> has_;
  std::vector<Number> values_;
};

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

  // Two places for Relation::count_steps() to note the values from which it has seen a step use this map.
  Marks used;
  Marks lately_used;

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
};

}  // namespace riffle::diagram
