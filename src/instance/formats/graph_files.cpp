#include "instance/formats/graph_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <limits>
#include <map>
#include <mutex>
#include <set>
#include <sstream>

#include "instance/formats/node_names.hpp"
#include "instance/scanner.hpp"
#include "lang/text.hpp"

namespace riffle::instance {
namespace {

// A pipe can be read only once, but several checks may name it.
SourcePtr read_pipe(const std::filesystem::path& path, const lang::Location& named_at) {
  static std::mutex mutex;
  static std::map<std::filesystem::path, SourcePtr> pipes;
  const std::scoped_lock lock(mutex);
  SourcePtr& source = pipes[path];
  if (!source) source = lang::read_source(path, named_at);
  return source;
}

bool is_serial_number(const std::string& id) {
  const std::size_t prefix = boost::istarts_with(id, "node") ? 4 : (boost::istarts_with(id, "n") ? 1 : 0);
  return lang::to_integer<std::uint64_t>(std::string_view(id).substr(prefix)).has_value();
}

std::string on_one_line(const std::string& label) {
  std::istringstream words(as_it_looks(label));
  std::string line;
  for (std::string word; words >> word;) line += (line.empty() ? "" : " ") + word;
  return line;
}

}  // namespace

std::optional<int> to_whole_number(std::string_view text) {
  text.remove_prefix(text.starts_with('+') ? 1 : 0);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool fits = number >= std::numeric_limits<int>::min() && number <= std::numeric_limits<int>::max();
  if (error != std::errc{} || end != text.data() + text.size() || !fits || number != std::floor(number)) return {};
  return static_cast<int>(number);
}

int parse_weight(std::string_view text, const lang::Location& where, const std::string& hint) {
  text = trimmed(text);
  const std::optional<int> weight = to_whole_number(text);
  if (!weight) throw lang::Error(where, fmt::format("the weight '{}' is not a whole number of 32 bits", text), hint);
  if (text.ends_with(".000")) {
    throw lang::Error(where, fmt::format("the weight '{0}' may be {1} or {1}000", text, *weight),
                      "write it without the point");
  }
  return *weight;
}

Graph with_labels(Graph graph, const std::function<std::string(const std::string& id)>& label_of) {
  if (!std::ranges::all_of(graph.names, is_serial_number)) return graph;
  std::vector<std::string> labels;
  for (const std::string& id : graph.names) {
    const std::string label = on_one_line(label_of(id));
    labels.push_back(label.empty() ? id : label);
  }
  std::vector<std::string> names = labels;
  for (NodeId p = 0; p < graph.size(); ++p) {
    if (std::ranges::count(labels, labels[p]) > 1) names[p] += fmt::format(" ({})", graph.names[p]);
  }
  if (std::set(names.begin(), names.end()).size() == names.size()) graph.names = std::move(names);
  return graph;
}

Topologies read_graphs(const std::string& path, const lang::Location& named_at, const Poll& poll) {
  const auto file = path == "-" ? "/dev/stdin" : resolve_path(path, named_at);
  std::error_code unreadable;
  const bool piped = file == "/dev/stdin" || std::filesystem::is_fifo(file, unreadable);
  const auto source = piped ? read_pipe(file, named_at) : lang::read_source(file, named_at);
  if (piped || has_extension(file, {".g6", ".graph6"})) {
    return {.graphs = parse_graph6(source, poll), .sources = {source}};
  }
  const auto parse = [&] {
    if (has_extension(file, {".dot", ".gv"})) return parse_dot(source, poll);
    if (has_extension(file, {".graphml", ".xml"})) return parse_graphml(source, poll);
    return parse_edge_list(source, poll);
  };
  return {.graphs = [graph = parse()] { return stream_of<Graph>({graph}); }, .sources = {source}};
}

}  // namespace riffle::instance
