// The decision diagram of one part of a certificate, as it stands in the file. It is plain on purpose: nodes are never
// compared or merged, and nothing here is shared with the engine that made it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "certificate/file.hpp"

namespace riffle::certificate {

// Reading it throws report::Damage.
struct StoredDiagram {
  using Ref = std::uint32_t;
  using Entry = std::uint32_t;
  static constexpr Ref nothing = 0;
  static constexpr Ref end = 1;
  static constexpr Entry unlisted = ~Entry{0};

  // Each child is at the next level, and is not `nothing`. Every node has an arc, so each stands for some states.
  struct Node {
    std::uint32_t level = 0;
    std::vector<std::pair<Entry, Ref>> arcs;  // ascending
  };

  struct Level {
    std::uint32_t field = 0;  // a node's number or, after those, a channel's
    std::map<std::string, Entry> entries;
  };

  // All the nodes of the system must have a level.
  StoredDiagram(Reader& reader, std::uint32_t system_nodes, std::uint32_t fields, const Guard& guard);

  [[nodiscard]] Ref child(Ref node, Entry entry) const;

  std::vector<Level> levels;
  std::vector<Node> nodes;
  std::vector<Ref> layers;  // the states after no tick, one tick, and so on
};

}  // namespace riffle::certificate
