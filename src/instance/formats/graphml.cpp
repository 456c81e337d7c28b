// The reader of GraphML. An edge may come before its nodes, so one pass takes the nodes and a second the edges.
#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "instance/formats/graph_files.hpp"
#include "instance/formats/node_names.hpp"
#include "instance/formats/xml.hpp"
#include "instance/limits.hpp"

namespace riffle::instance {
namespace {

// A node or an edge, with those of its data that matter.
struct Element {
  std::string id;  // of a node, or of an edge's source
  std::string target;
  Arrows arrows = Arrows::both;
  std::map<std::string, std::string> data;  // by the key's name, in lower case
  bool has_data = false;                    // of any name
  lang::Location where;
};

// Finds all elements of one kind, "node" or "edge".
class Elements {
 public:
  Elements(std::string_view kind, std::vector<std::string> wanted, std::function<void(Element&)> take)
      : kind_(kind), wanted_(std::move(wanted)), take_(std::move(take)) {}

  void read(const SourcePtr& source, const Poll& poll) && {
    read_xml(source, {std::bind_front(&Elements::open, this), std::bind_front(&Elements::close, this)}, poll);
    if (!graph_seen_) throw lang::Error({.source = source}, "this file is not valid GraphML: it holds no graph");
  }

 private:
  void open(const XmlTag& tag) {
    if (inside_data_ > 0) {
      ++inside_data_;
      if (tag.name == "Arrows" && element_) follow_drawn_arrows(tag);
    } else if (tag.name == "data") {
      inside_data_ = 1;
      choose_key(tag);
      if (element_) element_->has_data = true;
    } else if (tag.name == "key") {
      declare_key(tag);
    } else if (tag.name == "graph") {
      open_graph(tag);
    } else if (tag.name == "hyperedge") {
      throw lang::Error(tag.where, "hyperedges are not supported");
    } else if (tag.name == kind_) {
      open_element(tag);
    }
  }

  void close(std::string_view name, std::string_view text) {
    if (inside_data_ > 0) {
      --inside_data_;
      if (element_ && inside_data_ == 0 && !key_.empty()) element_->data[key_] = text;
      // yEd keeps a label with the node's drawing.
      if (element_ && name == "NodeLabel" && !trimmed(text).empty()) element_->data.emplace("label", text);
    } else if (name == "default" && !key_.empty()) {
      defaults_[key_] = text;
    } else if (name == kind_ && element_) {
      element_->data.insert(defaults_.begin(), defaults_.end());
      take_(*element_);
      element_.reset();
    }
  }

  void declare_key(const XmlTag& tag) {
    const std::string_view name = trimmed(tag.find("attr.name").value_or(tag.at("id")));
    const std::string_view domain = tag.find("for").value_or("all");
    const auto known = std::ranges::find_if(wanted_, [&](const auto& each) { return boost::iequals(each, name); });
    key_ = known != wanted_.end() && (domain == kind_ || domain == "all") ? *known : "";
    if (key_.empty()) return;
    if (graph_seen_) throw lang::Error(tag.where, "a key must be declared before the graph");
    keys_[std::string(tag.at("id"))] = key_;
  }

  // Files that people type often use a key without declaring it.
  void choose_key(const XmlTag& tag) {
    const std::string id(tag.at("key"));
    const auto key = keys_.find(id);
    key_ = key == keys_.end() ? "" : key->second;
    if (key_.empty() && keys_.empty() && std::ranges::contains(wanted_, id)) key_ = id;
  }

  void open_graph(const XmlTag& tag) {
    if (std::exchange(graph_seen_, true)) {
      throw lang::Error(tag.where, "the file must hold exactly one graph, with none nested in it");
    }
    const std::string_view direction = tag.at("edgedefault");
    directed_ = boost::iequals(direction, "directed");
    if (!directed_ && !boost::iequals(direction, "undirected")) {
      throw lang::Error(tag.where, "'edgedefault' must be directed or undirected");
    }
  }

  void open_element(const XmlTag& tag) {
    if (element_ || !graph_seen_) throw lang::Error(tag.where, fmt::format("this '{}' is out of place", tag.name));
    element_ = {.id = std::string(tag.at(kind_ == "node" ? "id" : "source")), .where = tag.where};
    if (kind_ == "node") return;
    element_->target = tag.at("target");
    const auto own = tag.find("directed");
    element_->arrows = (own ? boost::iequals(*own, "true") || own == "1" : directed_) ? Arrows::forward : Arrows::both;
  }

  // yEd calls every graph directed, and shows what is meant by the arrowheads.
  void follow_drawn_arrows(const XmlTag& tag) {
    const bool at_source = tag.find("source").value_or("none") != "none";
    const bool at_target = tag.find("target").value_or("none") != "none";
    if (element_->arrows == Arrows::both || (at_target && !at_source)) return;
    element_->arrows = at_source == at_target ? Arrows::both : Arrows::back;
  }

  std::string_view kind_;
  std::vector<std::string> wanted_;
  std::function<void(Element&)> take_;
  std::map<std::string, std::string> keys_;  // the name of each wanted one, by its id
  std::map<std::string, std::string> defaults_;
  std::string key_;  // the name of the one being declared or used, if it is wanted
  std::optional<Element> element_;
  int inside_data_ = 0;  // so many levels, where tags may have any name
  bool graph_seen_ = false;
  bool directed_ = false;
};

}  // namespace

Graph parse_graphml(const SourcePtr& source, const Poll& poll) {
  GraphBuilder builder;
  std::map<std::string, std::string> names;   // by id
  std::map<std::string, std::string> labels;  // by name
  Elements("node", {"name", "label"}, [&](Element& node) {
    const std::string_view given = trimmed(node.data["name"]);
    const std::string name = as_it_looks(given.empty() ? node.id : given);
    if (!names.emplace(node.id, name).second || builder.add_node(name, node.where) + 1 != names.size()) {
      throw lang::Error(node.where, fmt::format("two nodes are called '{}'", names[node.id] == name ? name : node.id));
    }
    labels[name] = name == node.id ? node.data["label"] : name;
  }).read(source, poll);

  Elements("edge", {"weight"}, [&](Element& edge) {
    const auto name_of = [&](const std::string& id) -> const std::string& {
      if (const auto found = names.find(id); found != names.end()) return found->second;
      throw lang::Error(edge.where, fmt::format("this edge names the node '{}', which is not declared", id));
    };
    const std::string& from = name_of(edge.id);
    std::optional<int> weight;
    if (edge.data.contains("weight")) weight = parse_weight(edge.data["weight"], edge.where);
    if (edge.has_data) builder.note_other_edge_data();
    builder.add_edge(from, name_of(edge.target), edge.arrows, weight, edge.where);
  }).read(source, poll);

  return with_labels(builder.finish({.source = source}), [&](const std::string& name) { return labels[name]; });
}

}  // namespace riffle::instance
