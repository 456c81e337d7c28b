// Transitions that each change a few levels independently, and the sets that they lead to.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <unordered_map>
#include <vector>

#include "diagram/local_map.hpp"
#include "diagram/set.hpp"

namespace riffle::diagram {

// The sets that it is applied to must be finite. A set to stay `within` need not be, and has no weights.
class Relation {
 public:
  // Backward, the maps are the inverse ones, and a guard is about the tuple that comes out.
  enum class Direction : std::uint8_t { forward, backward };

  // Hears of each value that closure() meets, before anything is asked about it. It may add transitions, but only such
  // as no tuple of earlier values can take: then what has been computed stays right, and one pass is enough.
  using OnValue = std::function<void(Level, Number)>;

  explicit Relation(Forest& forest, Direction direction = Direction::forward, OnValue on_value = {});

  // The maps must ascend by level, and outlive this. A step adds the weight to that of its tuple.
  void add(std::span<LocalMap* const> maps, const Set& guard, Weight weight = 0);
  [[nodiscard]] bool empty() const { return guards_.empty(); }

  // After one step.
  Set image(const Set& from, const Set& within);
  // After any number, with the least weights. No cycle may have a negative weight.
  Set closure(const Set& from, const Set& within);

  // The steps from a set into another, or the largest number if they are more. Only once for a relation.
  std::uint64_t count_steps(const Set& from, const Set& into, Marks LocalMap::* marks);
  // Whether that has seen a step of the transition that was added after so many others.
  [[nodiscard]] bool is_used(std::size_t transition) const { return used_[transition]; }

 private:
  // Each is an offset from a first tag.
  enum Mode : std::uint8_t { once = 0, counting = 1, saturating = 2, modes = 4 };

  // A transition from some level down. Those that end alike share their parts, and so what is remembered of them.
  struct Part {
    LocalMap* map = nullptr;  // none: nothing is left to change
    const Part* next = nullptr;
    Level level = ~Level{0};
    std::uint32_t tag = 0;
  };

  struct Transition {
    const Part* part = nullptr;
    NodeRef guard = all;
    Weight weight = 0;
    std::uint32_t index = 0;
  };

  // What remains of a transition once its top level has become `target`.
  struct Firing {
    Transition rest;
    Number target = 0;
  };

  struct AtValue {
    std::vector<Firing> firings;
    std::uint32_t known = 0;  // the transitions that they cover
    bool met = false;
    bool queued = false;
  };

  struct AtLevel {
    std::vector<Transition> transitions;  // whose top it is
    std::vector<AtValue> values;
    std::vector<Number> queue;
  };

  void descend(const Part& part, NodeRef guard, Level level, Number value, const auto& visit);
  AtValue& at_value(Level level, Number value);
  const std::vector<Firing>& firings(Level level, Number value);

  template <Mode How>
  Edge fire(const Part& part, NodeRef guard, NodeRef within, NodeRef node);
  Edge step(NodeRef within, NodeRef node);
  Edge saturate(NodeRef within, NodeRef node);
  Edge close(Level level, NodeRef within);
  std::uint64_t count(const Part& part, NodeRef guard, NodeRef within, NodeRef node);
  std::uint64_t count_all(NodeRef within, NodeRef node);

  Forest* forest_;
  bool backward_;
  OnValue on_value_;
  std::uint32_t tag_;
  std::deque<Part> parts_;  // the first is the end of all
  std::unordered_map<std::pair<LocalMap*, const Part*>, const Part*, boost::hash<std::pair<LocalMap*, const Part*>>>
      known_parts_;
  std::vector<AtLevel> levels_;
  Level below_all_ = 0;              // no transition has its top here or lower
  std::vector<const Part*> firsts_;  // these three have an entry for each transition
  std::vector<Set> guards_;
  std::vector<bool> used_;
  Marks LocalMap::* marks_ = nullptr;  // of the count under way
  bool unconstrained_ = false;         // the closure under way
};

}  // namespace riffle::diagram
