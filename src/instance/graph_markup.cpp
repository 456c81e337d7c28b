// The readers of DOT and GraphML, which Boost.Graph parses.
#include <fmt/format.h>

#include <algorithm>
#include <boost/graph/graphml.hpp>
#include <boost/graph/graphviz.hpp>
#include <boost/property_tree/xml_parser.hpp>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "instance/graph_files.hpp"
#include "instance/limits.hpp"
#include "instance/scanner.hpp"

namespace riffle::instance {
namespace {

// Both parsers recurse. `step` says how the depth changes at an offset.
template <class Step>
void limit_nesting(const SourcePtr& source, Step step) {
  int depth = 0;
  for (std::size_t at = 0; at < source->text.size(); ++at) {
    depth = std::max(0, depth + step(std::string_view(source->text).substr(at)));
    if (depth > max_nesting) {
      throw lang::Error(locate(source, at), fmt::format("this is nested more than {} deep", max_nesting));
    }
  }
}

// Boost's DOT lexer takes only ASCII letters in a bare name, so other bytes pass through it as "_x" and two digits.
constexpr std::string_view escape_mark = "_x";

std::string escape(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    if (byte >= 0x80 || text.substr(at).starts_with(escape_mark)) {
      result += fmt::format("{}{:02X}", escape_mark, byte);
    } else {
      result += text[at];
    }
  }
  return result;
}

std::string unescape(std::string text) {
  for (std::size_t at = 0; (at = text.find(escape_mark, at)) != std::string::npos; ++at) {
    unsigned byte = 0;
    if (std::istringstream(text.substr(at + 2, 2)) >> std::hex >> byte) text.replace(at, 4, 1, static_cast<char>(byte));
  }
  return text;
}

template <class Direction>
Graph read_dot(const SourcePtr& source) {
  using Name = boost::property<boost::vertex_name_t, std::string>;
  using Weight = boost::property<boost::edge_weight_t, std::string>;
  boost::adjacency_list<boost::vecS, boost::vecS, Direction, Name, Weight> dot;
  const auto names = boost::get(boost::vertex_name, dot);
  const auto weights = boost::get(boost::edge_weight, dot);
  boost::dynamic_properties properties(boost::ignore_other_properties);
  properties.property("node_id", names).property("weight", weights);
  boost::read_graphviz(escape(source->text), dot, properties);

  const auto where = locate(source, 0);
  GraphBuilder builder(boost::is_directed(dot));
  for (const auto edge : boost::make_iterator_range(boost::edges(dot))) {
    builder.add_edge(unescape(names[boost::source(edge, dot)]), unescape(names[boost::target(edge, dot)]),
                     weights[edge].empty() ? 1 : parse_weight(unescape(weights[edge]), where), where);
  }
  for (const auto node : boost::make_iterator_range(boost::vertices(dot)))
    builder.add_node(unescape(names[node]), where);
  return builder.finish(where);
}

// Takes what Boost's GraphML reader finds, as text, whatever types the file declares.
class GraphmlSink : public boost::mutate_graph {
 public:
  struct Link {
    std::size_t from = 0;
    std::size_t to = 0;
    std::string weight = "1";
  };

  GraphmlSink(std::vector<std::string> ids, bool directed) : names(std::move(ids)), directed_(directed) {}

  [[nodiscard]] bool is_directed() const override { return directed_; }

  boost::any do_add_vertex() override {
    if (added_ == names.size()) throw boost::parse_error("an edge names a node that is not declared");
    return added_++;
  }

  std::pair<boost::any, bool> do_add_edge(boost::any from, boost::any to) override {
    links.push_back({.from = boost::any_cast<std::size_t>(from), .to = boost::any_cast<std::size_t>(to)});
    return {links.size() - 1, true};
  }

  void set_graph_property(const std::string& /*key*/, const std::string& /*value*/,
                          const std::string& /*type*/) override {}

  void set_vertex_property(const std::string& key, boost::any node, const std::string& value,
                           const std::string& /*type*/) override {
    if (key == "name") names[boost::any_cast<std::size_t>(node)] = value;
  }

  void set_edge_property(const std::string& key, boost::any edge, const std::string& value,
                         const std::string& /*type*/) override {
    if (key == "weight") links[boost::any_cast<std::size_t>(edge)].weight = value;
  }

  std::vector<std::string> names;
  std::vector<Link> links;

 private:
  bool directed_;
  std::size_t added_ = 0;
};

void require_distinct(const std::vector<std::string>& names) {
  std::set<std::string> seen;
  for (const auto& name : names) {
    if (!seen.insert(name).second) throw boost::parse_error(fmt::format("two nodes are called '{}'", name));
  }
}

// Boost's reader must be told the direction, and does not pass on the nodes' ids.
GraphmlSink outline_graphml(const std::string& text) {
  boost::property_tree::ptree document;
  std::istringstream input(text);
  boost::property_tree::read_xml(input, document);
  const auto& root = document.get_child("graphml");
  if (root.count("graph") != 1) throw boost::parse_error("the file must hold exactly one graph");
  const auto& graph = root.get_child("graph");
  std::vector<std::string> ids;
  for (const auto& [tag, element] : graph) {
    if (tag == "hyperedge" || element.count("graph") > 0) {
      throw boost::parse_error("hyperedges and nested graphs are not supported");
    }
    if (tag == "node") ids.push_back(element.get<std::string>("<xmlattr>.id"));
  }
  require_distinct(ids);
  return {std::move(ids), graph.get<std::string>("<xmlattr>.edgedefault") == "directed"};
}

Graph read_graphml(const SourcePtr& source) {
  GraphmlSink sink = outline_graphml(source->text);
  std::istringstream input(source->text);
  boost::read_graphml(input, sink, 0);
  require_distinct(sink.names);

  const auto where = locate(source, 0);
  GraphBuilder builder(sink.is_directed());
  for (const auto& name : sink.names) builder.add_node(name, where);
  for (const auto& link : sink.links) {
    builder.add_edge(sink.names[link.from], sink.names[link.to], parse_weight(link.weight, where), where);
  }
  return builder.finish(where);
}

}  // namespace

Graph parse_dot(const SourcePtr& source) {
  limit_nesting(source, [](std::string_view rest) { return int{rest[0] == '{'} - int{rest[0] == '}'}; });
  try {
    try {
      return read_dot<boost::undirectedS>(source);
    } catch (const boost::directed_graph_error&) {
      return read_dot<boost::bidirectionalS>(source);
    }
  } catch (const lang::Error&) {
    throw;
  } catch (const std::exception& error) {
    throw lang::Error(locate(source, 0), fmt::format("this file is not valid DOT: {}", unescape(error.what())));
  }
}

Graph parse_graphml(const SourcePtr& source) {
  limit_nesting(source, [](std::string_view rest) {
    if (rest.starts_with("</") || rest.starts_with("/>")) return -1;
    return int{rest[0] == '<' && !rest.starts_with("<!") && !rest.starts_with("<?")};
  });
  try {
    return read_graphml(source);
  } catch (const lang::Error&) {
    throw;
  } catch (const boost::property_tree::xml_parser_error& error) {
    throw lang::Error({.source = source, .line = static_cast<std::uint32_t>(error.line()), .column = 1},
                      fmt::format("this is not valid XML: {}", error.message()));
  } catch (const std::exception& error) {
    throw lang::Error(locate(source, 0), fmt::format("this file is not valid GraphML: {}", error.what()));
  }
}

}  // namespace riffle::instance
