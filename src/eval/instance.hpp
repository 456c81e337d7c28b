// One concrete network that a model runs on. The folder instance/ makes these.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "storage/id.hpp"

namespace riffle::eval {

using NodeId = storage::Id<struct NodeIdTag>;
using ResourceId = storage::Id<struct ResourceIdTag>;  // numbered by first appearance in the routes
inline constexpr NodeId nobody = ~std::uint32_t{0};

struct Topology {
  std::vector<std::string> names;
  std::vector<std::vector<NodeId>> out;     // whom each node can send to, ascending
  std::vector<std::vector<NodeId>> in;      // whom it can hear from, ascending
  std::vector<std::vector<int>> weights;    // parallel to `out`
  std::vector<std::vector<int>> distances;  // in hops
  std::vector<NodeId> successor;            // empty unless it is an oriented ring
  int diameter = 0;
  int edge_count = 0;
  bool directed = false;
};

struct Route {
  std::vector<std::vector<ResourceId>> actions;  // each ascending
  bool cyclic = false;
};

struct Cell {
  int x = 0;
  int y = 0;
};

// Blocked cells in a row, from the leftmost on.
struct Wall {
  Cell first;
  int length = 1;
};

struct Scenario {
  std::string name;
  std::vector<Route> routes;  // one for each node
  std::vector<std::string> resources;
  std::vector<std::optional<Cell>> cells;  // where each resource lies on the board; empty without a board
  std::vector<Wall> walls;                 // those near the routes, for pictures
};

struct Instance {
  std::shared_ptr<const Topology> topology;
  std::shared_ptr<const Scenario> scenario;  // null unless the nodes are agents
  std::vector<int> ids;
  std::vector<bool> initiators;
  std::vector<std::string> assignments;  // such as "k=3", for each parameter that the family ranges over

  [[nodiscard]] NodeId size() const { return static_cast<NodeId>(ids.size()); }
};

}  // namespace riffle::eval
