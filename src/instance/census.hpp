// All trees, or all connected graphs, of a size: listed up to isomorphism, and counted with labels.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "instance/graph.hpp"
#include "instance/limits.hpp"
#include "instance/stream.hpp"

namespace riffle::instance {

class Census {
 public:
  enum class Kind : std::uint8_t { trees, graphs };

  Census(Kind kind, Poll poll) : kind_(kind), poll_(std::move(poll)) {}

  // One graph from each class, fewest edges first, always in the same order.
  Stream<Graph> classes(NodeId n);

  // How many there are on numbered nodes, if each edge has one of so many weights.
  [[nodiscard]] double labelled(NodeId n, double weights) const;

  // One that has the most edges.
  [[nodiscard]] Graph densest(NodeId n) const;

 private:
  using Rows = std::array<std::uint16_t, max_tree_nodes>;  // each node's smaller neighbours, as bits
  using Level = std::vector<Rows>;

  static Graph unpack(const Rows& rows, NodeId n);
  [[nodiscard]] Level extend(const Level& smaller, NodeId n) const;

  Kind kind_;
  Poll poll_;
  std::vector<Level> levels_{Level(1)};  // by size, from 1
};

}  // namespace riffle::instance
