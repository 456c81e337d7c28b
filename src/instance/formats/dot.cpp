// The reader of DOT, which Graphviz's own library parses.
#include <cgraph.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <cstddef>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "instance/formats/graph_files.hpp"
#include "instance/formats/node_names.hpp"
#include "instance/limits.hpp"
#include "lang/text.hpp"

namespace riffle::instance {
namespace {

using DotGraph = std::unique_ptr<Agraph_t, decltype(&agclose)>;

// The parser cannot be stopped, only starved, and one short statement can make many edges. So it gets little at a time.
constexpr std::size_t dot_bytes_at_a_time = 256;
constexpr std::size_t most_edges = std::size_t{2} * max_nodes * max_nodes;

struct Parse {
  const SourcePtr& source;
  const Poll& poll;
  std::string_view rest;
  std::size_t nodes = 0;
  std::size_t edges = 0;
  int depth = 0;  // of the deepest subgraph
  std::string complaints;
  std::exception_ptr interruption;
};

// The library keeps its parser in globals, and most of its callbacks take no context.
std::mutex cgraph_mutex;
Parse* current_parse = nullptr;

void require_within_limits(const Parse& parse) {
  const lang::Location file{.source = parse.source};
  require_node_count(parse.nodes, file);
  if (parse.edges > most_edges) {
    throw lang::Error(file, fmt::format("a DOT file may have at most {} edges, with their repeats", most_edges));
  }
  if (parse.depth > max_nesting)
    throw lang::Error(file, fmt::format("subgraphs are nested more than {} deep", max_nesting));
}

// No exception may pass through C.
int feed(void* /*channel*/, char* buffer, int room) try {
  Parse& parse = *current_parse;
  if (parse.interruption) return 0;
  parse.poll();
  require_within_limits(parse);
  const std::size_t size = parse.rest.copy(buffer, std::min(static_cast<std::size_t>(room), dot_bytes_at_a_time));
  parse.rest.remove_prefix(size);
  return static_cast<int>(size);
} catch (...) {
  current_parse->interruption = std::current_exception();
  return 0;
}

void count_object(void* /*state*/, int kind, void* object) {
  Parse& parse = *current_parse;
  if (kind == AGNODE) {
    ++parse.nodes;
  } else if (kind == AGRAPH) {
    int depth = 0;
    for (Agraph_t* graph = agparent(static_cast<Agraph_t*>(object)); graph != nullptr; graph = agparent(graph)) ++depth;
    parse.depth = std::max(parse.depth, depth);
  } else {
    ++parse.edges;
  }
}

int note_complaint(char* text) {
  current_parse->complaints += text;
  return 0;
}

// A complaint reads "Error: syntax error in line 3 near 'x'". A warning counts too: it tells of text that was split
// or dropped.
[[noreturn]] void refuse(const Parse& parse) {
  std::string_view text = parse.complaints;
  text.remove_prefix(std::min(text.find(' ') + 1, text.size()));
  text = text.substr(0, text.find('\n'));
  constexpr std::string_view before_line = "in line ";
  std::uint32_t line = 0;
  if (const std::size_t at = text.find(before_line); at != std::string_view::npos) {
    const std::string_view number = text.substr(at + before_line.size());
    line = lang::to_integer<std::uint32_t>(number.substr(0, number.find(' '))).value_or(0);
  }
  throw lang::Error(line_start(parse.source, line), fmt::format("this file is not valid DOT: {}", text));
}

DotGraph next_graph(Parse& parse) {
  static Agiodisc_t input = AgIoDisc;
  static Agiddisc_t ids = AgIdDisc;
  static Agdisc_t discipline = AgDefaultDisc;
  input.afread = feed;
  ids.idregister = count_object;
  discipline.io = &input;
  discipline.id = &ids;
  agseterrf(note_complaint);
  current_parse = &parse;
  DotGraph graph(agread(&parse, &discipline), agclose);
  current_parse = nullptr;
  return graph;
}

// A file may end inside a comment or a string, and the lexer would begin the next file there. The library has no call
// to reset it, so whatever may be open is closed, until a plain graph can be read.
void reset_lexer(const SourcePtr& source) {
  const Poll never = [] {};
  const auto reads = [&](std::string_view text) {
    Parse parse{.source = source, .poll = never, .rest = text};
    bool found = false;
    while (next_graph(parse)) found = true;
    return found;
  };
  const std::string end_of_html(std::ranges::count(source->text, '<'), '>');
  for (const std::string_view closer : std::array<std::string_view, 3>{"*/", "\"", end_of_html}) {
    if (reads("graph {}")) return;
    reads(closer);
  }
}

DotGraph read_only_graph(Parse& parse) {
  agreadline(1);
  DotGraph graph = next_graph(parse);
  bool several = false;
  while (graph && next_graph(parse)) several = true;
  reset_lexer(parse.source);
  if (parse.interruption) std::rethrow_exception(parse.interruption);
  if (!parse.complaints.empty()) refuse(parse);
  if (!graph || several) throw lang::Error({.source = parse.source}, "the file must hold exactly one graph");
  return graph;
}

// Graphviz heeds only the name in lower case, but other programs write "Weight".
char* attribute(void* object, int kind, std::string_view name) {
  for (Agsym_t* symbol = nullptr; (symbol = agnxtattr(agroot(object), kind, symbol)) != nullptr;) {
    if (boost::iequals(symbol->name, name) && *agxget(object, symbol) != '\0') return agxget(object, symbol);
  }
  return nullptr;
}

// An edge leads where its arrowheads point.
Arrows arrows_of(Agedge_t* edge, const lang::Location& where) {
  const char* given = attribute(edge, AGEDGE, "dir");
  if (given == nullptr) return agisdirected(agroot(edge)) != 0 ? Arrows::forward : Arrows::both;
  const std::string_view dir = given;
  if (dir == "forward") return Arrows::forward;
  if (dir == "back") return Arrows::back;
  if (dir == "both" || dir == "none") return Arrows::both;
  throw lang::Error(where, fmt::format("an edge has dir={}", dir), "it can be forward, back, both or none");
}

std::string label_of(Agnode_t* node) {
  char* given = attribute(node, AGNODE, "label");
  if (given == nullptr || aghtmlstr(given) != 0) return {};
  std::string label = boost::replace_all_copy(std::string(given), "\\N", agnameof(node));
  for (const char* line_end : {"\\n", "\\l", "\\r"}) boost::replace_all(label, line_end, " ");
  return label;
}

}  // namespace

Graph parse_dot(const SourcePtr& source, const Poll& poll) {
  const std::scoped_lock lock(cgraph_mutex);
  const std::string text = as_it_looks(source->text);
  Parse parse{.source = source, .poll = poll, .rest = text};
  const DotGraph dot = read_only_graph(parse);

  std::vector<Agnode_t*> nodes;
  std::vector<Agedge_t*> edges;
  for (Agnode_t* node = agfstnode(dot.get()); node != nullptr; node = agnxtnode(dot.get(), node)) {
    nodes.push_back(node);
    for (Agedge_t* edge = agfstout(dot.get(), node); edge != nullptr; edge = agnxtout(dot.get(), edge)) {
      edges.push_back(edge);
    }
  }
  std::ranges::sort(edges, {}, [](Agedge_t* edge) { return std::uint64_t{AGSEQ(edge)}; });  // as they were written

  const lang::Location where{.source = source};
  GraphBuilder builder;
  for (Agedge_t* edge : edges) {
    poll();
    const std::string from = agnameof(agtail(edge));
    const std::string to = agnameof(aghead(edge));
    const char* weight = attribute(edge, AGEDGE, "weight");
    const std::string hint = fmt::format("see the edge from '{}' to '{}'", from, to);
    builder.add_edge(from, to, arrows_of(edge, where),
                     weight == nullptr ? std::nullopt : std::optional(parse_weight(weight, where, hint)), where);
  }
  if (agnxtattr(dot.get(), AGEDGE, nullptr) != nullptr) builder.note_other_edge_data();
  std::map<std::string, std::string> labels;
  for (Agnode_t* node : nodes) {
    const std::string id = agnameof(node);
    builder.add_node(id, where);
    labels[id] = label_of(node);
  }
  return with_labels(builder.finish(where), [&](const std::string& id) { return labels[id]; });
}

}  // namespace riffle::instance
