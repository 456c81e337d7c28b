// The reader of graph6, as Brendan McKay's formats.txt in nauty defines it.
#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "instance/formats/graph_files.hpp"
#include "instance/limits.hpp"

namespace riffle::instance {
namespace {

Graph decode_graph6(const SourcePtr& source, const Line& line) {
  const auto where = line_start(source, line.number);
  const std::string_view text = line.text;
  if (text.find_first_of(":;&") == 0) {
    throw lang::Error(where, "this is sparse6 or digraph6, not graph6", "nauty's 'copyg -g' converts sparse6");
  }
  if (!std::ranges::all_of(text, [](char c) { return c >= '?' && c <= '~'; })) {
    throw lang::Error(where, "this is not graph6, whose characters run from '?' to '~'");
  }
  std::size_t at = 0;
  const auto take = [&](std::size_t bits) {
    NodeId value = 0;
    for (; bits > 0; --bits, ++at) {
      if (at / 6 >= text.size()) throw lang::Error(where, "this graph6 line is too short");
      value = value << 1 | (static_cast<NodeId>(text[at / 6] - '?') >> (5 - at % 6) & 1);
    }
    return value;
  };
  NodeId n = take(6);
  if (n == 63) n = take(18);
  require_node_count(n, where);
  Graph graph = numbered_graph(n, [&](NodeId, NodeId) { return take(1) == 1; });
  if (take((6 - at % 6) % 6) != 0 || at / 6 != text.size()) {
    throw lang::Error(where, fmt::format("this graph6 line is too long for {} nodes", n));
  }
  return graph;
}

}  // namespace

GraphSource parse_graph6(const SourcePtr& source, const Poll& poll) {
  std::multimap<std::pair<NodeId, std::size_t>, Line> by_size;
  for (const auto next = filled_lines(source, poll); auto found = next();) {
    Line& line = *found;
    constexpr std::string_view header = ">>graph6<<";
    if (line.text.starts_with(header)) line.text.remove_prefix(header.size());
    if (line.text.empty()) continue;
    const Graph graph = decode_graph6(source, line);
    require_connected(graph, line_start(source, line.number), "nauty's 'geng -c' makes only connected graphs");
    by_size.emplace(std::pair(graph.size(), graph.edges.size()), line);
  }
  if (by_size.empty()) throw lang::Error(fmt::format("{} holds no graph", source->path.string()));
  std::vector<Line> lines;
  for (const auto& entry : by_size) lines.push_back(entry.second);
  return [source, lines = std::move(lines)] {
    return map(stream_of(lines), [source](const Line& line) { return decode_graph6(source, line); });
  };
}

}  // namespace riffle::instance
