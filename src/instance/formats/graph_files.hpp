// Graphs from files: DOT, GraphML, graph6 and edge lists.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "instance/formats/lines.hpp"
#include "instance/graph.hpp"
#include "instance/topologies.hpp"

namespace riffle::instance {

// The extension tells the format. "-" is standard input, which like any pipe holds graph6.
Topologies read_graphs(const std::string& path, const lang::Location& named_at, const Poll& poll);

// These check their whole input, and throw lang::Error.
Graph parse_dot(const SourcePtr& source, const Poll& poll);
Graph parse_graphml(const SourcePtr& source, const Poll& poll);
Graph parse_edge_list(const SourcePtr& source, const Poll& poll);
GraphSource parse_graph6(const SourcePtr& source, const Poll& poll);

// These also take "2.0" and "2e+00", as programs that keep numbers as floats write them.
std::optional<int> to_whole_number(std::string_view text);
int parse_weight(std::string_view text, const lang::Location& where, const std::string& hint = {});

// If the names are serial numbers, such as 7 or n7, the nodes take the labels that `label_of` finds for those names.
// A label that several nodes have is followed by the number.
Graph with_labels(Graph graph, const std::function<std::string(const std::string& id)>& label_of);

}  // namespace riffle::instance
