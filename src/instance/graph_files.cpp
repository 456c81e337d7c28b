#include "instance/graph_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "instance/limits.hpp"
#include "instance/scanner.hpp"
#include "lang/text.hpp"

namespace riffle::instance {
namespace {

struct Line {
  std::string_view text;
  std::uint32_t number = 0;
};

Stream<Line> lines_of(std::string_view text, const Poll& poll) {
  return [text, poll, number = std::uint32_t{0}]() mutable -> std::optional<Line> {
    poll();
    if (text.empty()) return std::nullopt;
    const Line line{.text = text.substr(0, text.find('\n')), .number = ++number};
    text.remove_prefix(std::min(line.text.size() + 1, text.size()));
    return line;
  };
}

lang::Location place_of(const SourcePtr& source, const Line& line) {
  return {.source = source, .line = line.number, .column = 1, .length = 1};
}

// A pipe can be read only once, but several checks may name it.
SourcePtr read_pipe(const std::filesystem::path& path, const lang::Location& named_at) {
  static std::mutex mutex;
  static std::map<std::filesystem::path, SourcePtr> pipes;
  const std::scoped_lock lock(mutex);
  SourcePtr& source = pipes[path];
  if (!source) source = lang::read_source(path, named_at);
  return source;
}

Graph decode_graph6(const SourcePtr& source, const Line& line) {
  const auto where = place_of(source, line);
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
  if (n > max_nodes) throw lang::Error(where, fmt::format("a graph may have at most {} nodes", max_nodes));
  Graph graph = numbered_graph(n, [&](NodeId, NodeId) { return take(1) == 1; });
  if (take((6 - at % 6) % 6) != 0 || at / 6 != text.size()) {
    throw lang::Error(where, fmt::format("this graph6 line is too long for {} nodes", n));
  }
  return graph;
}

void refuse_error_value(Scanner& scanner) {
  for (const char* value : {"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"}) {
    if (scanner.sees(value))
      scanner.fail(fmt::format("'{}' is a spreadsheet's error value", value), "correct that cell");
  }
}

// The fields of a line of an edge list, before any comment. Spreadsheets do not quote a name for its blanks.
std::vector<std::string> split_fields(Scanner scanner, bool spreadsheet) {
  constexpr std::string_view stops = ",;#{}";
  std::vector<std::string> fields;
  std::vector<std::string> cells;  // the same, with only commas, semicolons and a spreadsheet's tabs separating
  for (bool tab = false; !scanner.at_end(); tab = spreadsheet && scanner.sees_tab()) {
    int separators = 0;
    while (scanner.accept(",") || scanner.accept(";")) ++separators;
    refuse_error_value(scanner);
    // After a separator, '#' is a cell's text and not a comment.
    if (scanner.at_end() || (separators == 0 && scanner.sees("#"))) break;
    if (separators > (fields.empty() ? 0 : 1)) scanner.fail("the field before this one is empty");
    if (fields.size() == 2 && scanner.accept("{")) {  // as NetworkX writes attributes
      if (scanner.accept("'weight':")) fields.push_back(scanner.name(stops));
      scanner.expect("}");
    } else {
      fields.push_back(scanner.name(stops));
      if (separators > 0 || tab || cells.empty()) {
        cells.push_back(fields.back());
      } else {
        cells.back() += " " + fields.back();
      }
    }
  }
  if (cells.size() < 2 || cells.size() == fields.size()) return fields;
  if (!spreadsheet)
    scanner.fail("both blanks and commas separate this line", "put a name with blanks in double quotes");
  return cells;
}

using Columns = std::array<std::size_t, 3>;  // of the two nodes and the weight
constexpr Columns usual_columns{0, 1, 2};

std::optional<Columns> read_header(const std::vector<std::string>& fields) {
  Columns columns = usual_columns;
  do {
    const auto ends = boost::to_lower_copy(fields[columns[0]] + " " + fields[columns[1]]);
    if (ends == "source target" || ends == "from to") return columns;
  } while (std::ranges::next_permutation(std::span(columns).first(fields.size())).found);
  return std::nullopt;
}

}  // namespace

int parse_weight(const std::string& text, const lang::Location& where) {
  // Three zeros may be a thousand.
  const bool point = text.ends_with(".0") || text.ends_with(".00");
  const auto weight = lang::to_integer(point ? text.substr(0, text.rfind('.')) : text);
  if (!weight) throw lang::Error(where, fmt::format("the weight '{}' is not a whole number of 32 bits", text));
  return *weight;
}

Graph parse_edge_list(const SourcePtr& source, const Poll& poll) {
  GraphBuilder builder(false);
  const auto extension = boost::to_lower_copy(source->path.extension().string());
  std::optional<Columns> columns;
  for (const auto next = lines_of(source->text, poll); const auto line = next();) {
    const auto where = place_of(source, *line);
    const auto text =
        boost::replace_all_copy(std::string(line->text), "\u00A0", " ");  // a no-break space looks the same
    const auto fields = split_fields(Scanner(text, where), extension == ".csv" || extension == ".tsv");
    if (fields.empty()) continue;
    const auto [from, to, weight] = columns.value_or(usual_columns);
    if (fields.size() <= std::max(from, to) || fields.size() > 3) {
      throw lang::Error(where, "a line of an edge list holds two nodes and perhaps a weight",
                        "write 'a b' or 'a b 5'; other formats need the extension .dot, .graphml or .g6");
    }
    if (!columns) {
      const std::optional<Columns> header = read_header(fields);
      columns = header.value_or(usual_columns);
      if (header && header->back() != usual_columns.back() && !boost::iequals(fields[header->back()], "weight")) {
        throw lang::Error(where, fmt::format("the column '{}' may or may not hold weights", fields[header->back()]),
                          "call it 'weight', or remove it");
      }
      if (header) continue;
    }
    builder.add_edge(fields[from], fields[to], weight < fields.size() ? parse_weight(fields[weight], where) : 1, where);
  }
  return builder.finish(locate(source, 0));
}

GraphSource parse_graph6(const SourcePtr& source, const Poll& poll) {
  std::multimap<std::pair<NodeId, std::size_t>, Line> by_size;
  for (const auto next = lines_of(source->text, poll); auto found = next();) {
    Line& line = *found;
    constexpr std::string_view header = ">>graph6<<";
    line.text.remove_prefix(std::min(line.text.find_first_not_of(" \t"), line.text.size()));
    if (line.text.starts_with(header)) line.text.remove_prefix(header.size());
    line.text = line.text.substr(0, line.text.find_last_not_of(" \t") + 1);
    if (line.text.empty()) continue;
    const Graph graph = decode_graph6(source, line);
    require_connected(graph, place_of(source, line), "nauty's 'geng -c' makes only connected graphs");
    by_size.emplace(std::pair(graph.size(), graph.edges.size()), line);
  }
  if (by_size.empty()) throw lang::Error(fmt::format("{} holds no graph", source->path.string()));
  std::vector<Line> lines;
  for (const auto& entry : by_size) lines.push_back(entry.second);
  return [source, lines = std::move(lines)] {
    return map(stream_of(lines), [source](const Line& line) { return decode_graph6(source, line); });
  };
}

Topologies read_graphs(const std::string& path, const lang::Location& named_at, const Poll& poll) {
  const auto file = path == "-" ? "/dev/stdin" : resolve_path(path, named_at);
  std::error_code unreadable;
  const bool piped = file == "/dev/stdin" || std::filesystem::is_fifo(file, unreadable);
  const auto source = piped ? read_pipe(file, named_at) : lang::read_source(file, named_at);
  const auto extension = boost::to_lower_copy(file.extension().string());
  if (piped || extension == ".g6" || extension == ".graph6")
    return {.graphs = parse_graph6(source, poll), .source = source};
  const auto parse = [&] {
    if (extension == ".dot" || extension == ".gv") return parse_dot(source);
    if (extension == ".graphml" || extension == ".xml") return parse_graphml(source);
    return parse_edge_list(source, poll);
  };
  return {.graphs = [graph = parse()] { return stream_of<Graph>({graph}); }, .source = source};
}

}  // namespace riffle::instance
