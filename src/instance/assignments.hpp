// The `initiators` and `ids` settings: what they can give to the nodes of a graph.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "instance/graph.hpp"
#include "instance/stream.hpp"
#include "lang/program.hpp"

namespace riffle::instance {

using NodeSet = std::vector<bool>;

Stream<NodeSet> subsets(NodeId n, NodeId members);
double count_subsets(NodeId n, NodeId members);

struct Initiators {
  enum class Kind : std::uint8_t { any, one, all, list };

  explicit Initiators(const std::optional<lang::Setting>& setting);

  [[nodiscard]] NodeSet listed(const Graph& graph) const;        // throws lang::Error if the graph lacks one
  [[nodiscard]] Stream<NodeSet> sets(const Graph& graph) const;  // fewest first
  [[nodiscard]] double count(const Graph& graph) const;
  [[nodiscard]] std::string describe() const;

  Kind kind = Kind::all;
  std::vector<std::string> names;
  lang::Location where;
};

struct Ids {
  enum class Kind : std::uint8_t { any, index, list };

  explicit Ids(const std::optional<lang::Setting>& setting);

  [[nodiscard]] std::vector<int> first(NodeId n) const;  // throws lang::Error if the list has another length
  [[nodiscard]] std::string describe() const;

  Kind kind = Kind::index;
  std::vector<int> values;
  std::optional<int> least;  // of `any from K`
  lang::Location where;
};

}  // namespace riffle::instance
