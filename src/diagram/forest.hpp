// Multi-valued decision diagrams with weights on their arcs, and the store that they share.
//
// A diagram is a set of tuples of numbers, one for each level, and gives each tuple a weight: the sum along its path
// (Ciardo and Siminiceanu's EV+MDDs). A plain set has only zeros. A node lists its arcs sparsely, and has one more for
// all other values, so no level needs a known size. A finite set therefore has a node at every level of every path, and
// a condition on a few levels has nodes at only those.
//
// Equal diagrams are one node: arcs ascend by value, none repeats the one for other values, and the least weighs 0.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "storage/index.hpp"

namespace riffle::diagram {

using Level = std::uint32_t;  // 0 is the top
using Number = std::uint32_t;
using Weight = std::int32_t;

using NodeRef = std::uint32_t;
inline constexpr NodeRef none = 0;
inline constexpr NodeRef all = 1;

struct Edge {
  NodeRef node = none;
  Weight weight = 0;  // 0 if the node is `none`
  friend bool operator==(Edge, Edge) = default;
};

struct Arc {
  Number value = 0;
  Edge child;
  friend bool operator==(const Arc&, const Arc&) = default;
};

struct WeightOverflow {};

inline Edge operator+(Edge edge, Weight more) {
  if (edge.node != none && __builtin_add_overflow(edge.weight, more, &edge.weight)) {
    throw WeightOverflow{};
  }
  return edge;
}

// Both may throw. After that, the forest is good only for destroying it and its sets.
struct Supervisor {
  std::function<void()> poll = [] {};                              // every few thousand units of work
  std::function<void(std::uint64_t bytes)> reserve = [](auto) {};  // before a table grows
  std::uint64_t roomy_bytes = std::uint64_t{1} << 29U;             // for the cache, and as much again for garbage
  std::uint64_t first_garbage = roomy_bytes;                       // what it lets pile up doubles from this
};

// One thread owns a forest.
class Forest {
 public:
  struct Node {
    std::uint32_t first = 0;  // of its arcs
    std::uint32_t size = 0;
    NodeRef otherwise = none;
    Level level : 31 = std::numeric_limits<Level>::max() >> 1U;
    Level weighted : 1 = 0;
    std::uint32_t holders = 0;  // the Sets that keep it from being collected
    float tuples = 0;           // roughly, if it is finite
  };

  // What an operation was asked. Tags tell operations apart.
  struct Question {
    std::uint32_t tag = 0;
    NodeRef a = none;
    NodeRef b = none;
    std::uint32_t c = 0;  // a node, except in a union
    friend bool operator==(const Question&, const Question&) = default;
  };

  // The arcs of a node that is being built, in any order. The collector keeps what they lead to.
  struct Draft {
    std::vector<Edge> children;  // by value
    std::vector<Number> values;
  };

  Forest(Level levels, Supervisor supervisor);
  Forest(const Forest&) = delete;
  Forest& operator=(const Forest&) = delete;
  ~Forest() = default;

  [[nodiscard]] Level levels() const { return static_cast<Level>(drafts_.size()); }

  // References and spans are good until the next node is made.
  [[nodiscard]] const Node& operator[](NodeRef node) const { return nodes_[node]; }
  [[nodiscard]] Arc arc(NodeRef node, std::uint32_t index) const { return arcs_[nodes_[node].first + index]; }
  [[nodiscard]] std::span<const Arc> arcs(NodeRef node) const {
    return std::span(arcs_).subspan(nodes_[node].first, nodes_[node].size);
  }
  // Where a value at this level leads from a node that is not above it.
  [[nodiscard]] Edge follow(NodeRef node, Level level, Number value) const {
    return node <= all || nodes_[node].level != level ? Edge{node} : search(node, value);
  }

  // The arcs must ascend, and are changed.
  Edge make(Level level, std::span<Arc> arcs, NodeRef otherwise = none);

  // Each level has one draft. add() unites a child with what the value has, and says whether that has changed.
  [[nodiscard]] const Draft& draft(Level level) const { return drafts_[level]; }
  bool add(Level level, Number value, Edge child);
  Edge finish(Level level);

  // A tuple of both has the lesser weight in their union, and the sum in their intersection.
  Edge unite(Edge a, Edge b);
  Edge intersect(Edge a, Edge b);
  Edge subtract(Edge a, NodeRef b);
  NodeRef unweighted(NodeRef node);

  // A cache that may forget. If an answer is a count, its tag must be odd, and otherwise even.
  [[nodiscard]] std::uint32_t new_tags(std::uint32_t count);
  [[nodiscard]] const Edge* recall(const Question& question) const {
    const Line& line = cache_[line_of(question)];
    return line.question == question ? &line.answer : nullptr;
  }
  Edge remember(const Question& question, Edge answer);

  void hold(NodeRef node) { ++nodes_[node].holders; }
  void release(NodeRef node) { --nodes_[node].holders; }
  // Frees what no Set and no draft leads to, if there is much of that. Other nodes keep their numbers.
  void collect_if_due() {
    if (arcs_.size() + (2 * made_) > next_collection_) {
      collect();
    }
  }
  [[nodiscard]] std::uint64_t collections() const { return collections_; }

  // A unit is about one arc visited.
  void charge(std::uint64_t units) {
    work_ += units;
    if (work_ >= next_poll_) {
      poll();
    }
  }
  [[nodiscard]] std::uint64_t work() const { return work_; }
  [[nodiscard]] std::uint64_t bytes() const;
  // The size of the largest finite set so far, roughly.
  [[nodiscard]] double most_tuples() const { return most_tuples_; }

 private:
  enum Tag : std::uint8_t { uniting = 2, intersecting = 4, subtracting = 6, unweighing = 8, first_free = 10 };

  static constexpr unsigned first_cache_bits = 10;

  struct Line {
    Question question;
    Edge answer;
  };

  [[nodiscard]] std::size_t line_of(const Question& question) const {
    const std::uint64_t sum = (((std::uint64_t{question.tag} << 32U) | question.a) * 0x9e3779b97f4a7c15U) +
                              (((std::uint64_t{question.c} << 32U) | question.b) * 0xda942042e4dd58b5U);
    return ((sum ^ (sum >> 31U)) * 0x9e3779b97f4a7c15U) >> cache_shift_;
  }

  [[nodiscard]] Edge search(NodeRef node, Number value) const;
  template <Tag Operation>
  Edge merge(NodeRef a, NodeRef b, Weight offset);
  Edge pop(Level level, std::size_t start, NodeRef otherwise);
  NodeRef append(Level level, std::span<const Arc> arcs, NodeRef otherwise);
  void grow_cache();
  void collect();
  void poll();

  Supervisor supervisor_;
  storage::Vector<Node> nodes_;
  storage::Vector<Arc> arcs_;
  storage::Index<NodeRef> unique_;
  std::vector<NodeRef> free_;
  std::vector<Draft> drafts_;
  std::vector<Arc> stack_;  // the arcs of the merges under way

  storage::Vector<Line> cache_;
  unsigned cache_shift_ = 64 - first_cache_bits;
  std::uint64_t stored_ = 0;  // since the cache last grew
  std::uint32_t next_tag_ = first_free;

  std::uint64_t made_ = 0;  // nodes in use, or garbage
  std::uint64_t next_collection_;
  std::uint64_t collections_ = 0;
  std::uint64_t work_ = 0;
  std::uint64_t next_poll_ = 0;
  float most_tuples_ = 0;
};

}  // namespace riffle::diagram
