#include "instance/census.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <set>

#include "instance/symmetry.hpp"

namespace riffle::instance {

Graph Census::unpack(const Rows& rows, NodeId n) {
  return numbered_graph(n, [&](NodeId p, NodeId q) { return (rows[q] >> p & 1) != 0; });
}

// Every connected graph has a node that it stays connected without, so it is a smaller one plus a node.
Census::Level Census::extend(const Level& smaller, NodeId n) const {
  Level level;
  std::set<std::vector<int>> seen;
  for (Rows rows : smaller) {
    poll_();
    for (unsigned links = 1; links < 1U << (n - 1); links = kind_ == Kind::trees ? links * 2 : links + 1) {
      rows[n - 1] = static_cast<std::uint16_t>(links);
      if (seen.insert(canonical_form(unpack(rows, n))).second) level.push_back(rows);
    }
  }
  std::ranges::stable_sort(level, {}, [](const Rows& rows) {
    return std::accumulate(rows.begin(), rows.end(), 0, [](int sum, unsigned row) { return sum + std::popcount(row); });
  });
  return level;
}

Stream<Graph> Census::classes(NodeId n) {
  while (levels_.size() < n) levels_.push_back(extend(levels_.back(), static_cast<NodeId>(levels_.size()) + 1));
  return map(stream_of(levels_[n - 1]), [n](const Rows& rows) { return unpack(rows, n); });
}

double Census::labelled(NodeId n, double weights) const {
  if (kind_ == Kind::trees) return n == 1 ? 1 : std::pow(static_cast<double>(n), n - 2) * std::pow(weights, n - 1);
  // All graphs, less those in which the first node's component has only k nodes.
  const auto all = [&](NodeId size) { return std::pow(weights + 1, size * (size - 1.0) / 2); };
  double connected = all(n);
  double components = 1;
  for (NodeId k = 1; k < n; ++k) {
    connected -= components * labelled(k, weights) * all(n - k);
    components = components * (n - k) / k;
  }
  return connected;
}

Graph Census::densest(NodeId n) const {
  return numbered_graph(n, [&](NodeId p, NodeId /*q*/) { return kind_ == Kind::graphs || p == 0; });
}

}  // namespace riffle::instance
