#include "certificate/diagrams/stored_diagram.hpp"

#include <algorithm>
#include <charconv>
#include <set>

namespace riffle::certificate {
namespace {

using report::require;

constexpr std::size_t most_levels = 5000;  // the checks recur once for each

std::vector<std::uint32_t> numbers_in(std::string_view line) {
  std::vector<std::uint32_t> numbers;
  while (!line.empty()) {
    const auto read = std::from_chars(line.begin(), line.end(), numbers.emplace_back());
    require(read.ec == std::errc{} && (read.ptr == line.end() || *read.ptr == ' '),
            "a diagram has something other than a 32-bit number");
    line = {std::min(read.ptr + 1, line.end()), line.end()};
  }
  require(!numbers.empty(), "a line of a diagram has no number");
  return numbers;
}

}  // namespace

StoredDiagram::StoredDiagram(Reader& reader, std::uint32_t system_nodes, std::uint32_t fields, const Guard& guard) {
  std::set<std::uint32_t> placed;
  while (const auto line = reader.take("level")) {
    Level& level = levels.emplace_back(Level{numbers_in(*line)[0]});
    require(level.field < fields && placed.insert(level.field).second && levels.size() <= most_levels,
            "a level is given twice, or is of no node or channel");
    while (const auto entry = reader.take("entry")) {
      require(level.entries.emplace(*entry, level.entries.size()).second, "an entry is given twice");
    }
  }
  require(std::distance(placed.begin(), placed.lower_bound(system_nodes)) == system_nodes, "a node has no level");

  nodes = {{~0U}, {static_cast<std::uint32_t>(levels.size())}};
  while (const auto line = reader.take("node")) {
    guard(nodes.size() == nodes.capacity() ? nodes.size() * sizeof(Node) : 0);
    const std::vector<std::uint32_t> numbers = numbers_in(*line);
    require(numbers.size() % 2 == 1 && numbers.size() > 1 && numbers[0] < levels.size(),
            "a node has no level or no arc");
    Node node{numbers[0]};
    for (std::size_t at = 1; at < numbers.size(); at += 2) {
      const auto [entry, next] = node.arcs.emplace_back(numbers[at], numbers[at + 1]);
      require(entry < levels[node.level].entries.size() && (at == 1 || numbers[at - 2] < entry),
              "the arcs of a node are not entries in order");
      require(next < nodes.size() && nodes[next].level == node.level + 1, "an arc does not lead to the next level");
    }
    nodes.push_back(std::move(node));
  }
  while (const auto line = reader.take("layer")) {
    layers.push_back(numbers_in(*line)[0]);
    require(layers.back() < nodes.size() && nodes[layers.back()].level == 0, "a layer is no node of the top level");
  }
  require(!layers.empty(), "a diagram has no layer");
}

StoredDiagram::Ref StoredDiagram::child(Ref node, Entry entry) const {
  const auto& arcs = nodes[node].arcs;
  const auto found = std::ranges::lower_bound(arcs, std::pair(entry, nothing));
  return found != arcs.end() && found->first == entry ? found->second : nothing;
}

}  // namespace riffle::certificate
