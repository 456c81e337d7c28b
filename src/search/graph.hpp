// A searched state space as a graph, for the claims that are about runs and not single states.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "search/memory.hpp"
#include "system/rules.hpp"

namespace riffle::search {

// Numbers depend on the timing of threads, so they must not break ties. A few are unused.
using StateId = std::uint32_t;
inline constexpr StateId no_state = ~StateId{0};

struct Range {
  StateId first = 0;
  StateId last = 0;  // one past the end
};

// The states of a breadth-first search, by their distance from the initial ones.
class Levels {
 public:
  [[nodiscard]] std::size_t size() const { return ends_.size() - 1; }
  [[nodiscard]] std::span<const Range> operator[](std::size_t depth) const {
    return all().subspan(ends_[depth], ends_[depth + 1] - ends_[depth]);
  }
  [[nodiscard]] std::span<const Range> all() const { return ranges_; }

  void add(std::span<const Range> level) {
    ranges_.append_range(level);
    ends_.push_back(ranges_.size());
  }

 private:
  std::vector<Range> ranges_;
  std::vector<std::size_t> ends_{0};
};

inline std::size_t count_states(std::span<const Range> ranges) {
  std::size_t count = 0;
  for (const Range& range : ranges) {
    count += range.last - range.first;
  }
  return count;
}

template <class Visit>
void for_each_state(std::span<const Range> ranges, const Visit& visit) {
  for (const Range& range : ranges) {
    for (StateId state = range.first; state != range.last; ++state) {
      visit(state);
    }
  }
}

// A step that is cut has no target.
struct Edge {
  StateId target = no_state;
  system::Label label = 0;

  // A state that was not explored has one edge, which is cut and has no other label.
  [[nodiscard]] bool is_unexplored() const { return label == system::label_cut; }
};

struct Graph {
  Array<std::span<const Edge>> edges;  // of each state; its size is above every state's number
  Levels levels;
  bool layered = true;  // every edge leads to the next level, so there is no cycle
  std::unique_ptr<Arena> storage;

  [[nodiscard]] std::size_t size() const { return edges.size(); }
  [[nodiscard]] bool is_final(StateId state) const {
    for (const Edge& edge : edges[state]) {
      if ((edge.label & system::label_optional) == 0) {
        return false;
      }
    }
    return true;
  }
};

}  // namespace riffle::search
