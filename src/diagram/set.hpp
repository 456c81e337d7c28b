// A diagram as a value, which keeps its nodes from being collected.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "diagram/forest.hpp"

namespace riffle::diagram {

// It must not outlive its forest. One that is made without a forest is empty.
class Set {
 public:
  Set() = default;
  Set(Forest& forest, Edge edge) : forest_(&forest), edge_(edge) { forest.hold(edge.node); }
  Set(const Set& other) : forest_(other.forest_), edge_(other.edge_) {
    if (forest_ != nullptr) {
      forest_->hold(edge_.node);
    }
  }
  Set(Set&& other) noexcept : forest_(std::exchange(other.forest_, nullptr)), edge_(std::exchange(other.edge_, {})) {}
  Set& operator=(Set other) noexcept {
    std::swap(forest_, other.forest_);
    std::swap(edge_, other.edge_);
    return *this;
  }
  ~Set() {
    if (forest_ != nullptr) {
      forest_->release(edge_.node);
    }
  }

  static Set everything(Forest& forest) { return {forest, {all}}; }
  // The tuples that have one of these values at the level.
  static Set where(Forest& forest, Level level, std::vector<Number> values);
  static Set single(Forest& forest, std::span<const Number> tuple);
  static Set union_of(std::vector<Set> sets);

  [[nodiscard]] Edge edge() const { return edge_; }
  [[nodiscard]] bool empty() const { return edge_.node == none; }
  [[nodiscard]] bool is_everything() const { return edge_.node == all; }
  friend bool operator==(const Set& a, const Set& b) { return a.edge_ == b.edge_; }

  // Weights are combined as by Forest. A set that has them must lead nowhere from other values, at each
  // of its nodes, and to be united it must be finite.
  Set operator|(const Set& other) const;
  Set operator&(const Set& other) const;
  Set operator-(const Set& other) const;
  Set& operator|=(const Set& other) { return *this = *this | other; }
  Set& operator&=(const Set& other) { return *this = *this & other; }
  Set& operator-=(const Set& other) { return *this = *this - other; }
  [[nodiscard]] bool meets(const Set& other) const { return !(*this & other).empty(); }

  [[nodiscard]] Set unweighted() const;
  [[nodiscard]] std::optional<Weight> least_weight() const {
    return empty() ? std::nullopt : std::optional(edge_.weight);
  }
  [[nodiscard]] std::optional<Weight> weight_of(std::span<const Number> tuple) const;
  [[nodiscard]] bool contains(std::span<const Number> tuple) const { return weight_of(tuple).has_value(); }

  // Each inner node once, after all below it.
  [[nodiscard]] std::vector<NodeRef> nodes() const;

  // These are for finite sets.
  [[nodiscard]] std::string count() const;                                    // in decimal
  [[nodiscard]] std::vector<std::vector<Number>> values(Level levels) const;  // at each level, ascending
  [[nodiscard]] std::vector<Number> any_tuple() const;                        // of no level, if it is empty
  void for_each(const std::function<void(std::span<const Number> tuple)>& visit) const;

 private:
  Forest* forest_ = nullptr;
  Edge edge_;
};

}  // namespace riffle::diagram
