// Graphs from files: DOT, GraphML, graph6 and edge lists.
#pragma once

#include <memory>
#include <string>

#include "instance/graph.hpp"
#include "instance/topologies.hpp"
#include "lang/diagnostic.hpp"

namespace riffle::instance {

using SourcePtr = std::shared_ptr<const lang::Source>;

// The extension tells the format. "-" is standard input, which like any pipe holds graph6.
Topologies read_graphs(const std::string& path, const lang::Location& named_at, const Poll& poll);

// These check their whole input, and throw lang::Error.
Graph parse_dot(const SourcePtr& source);
Graph parse_graphml(const SourcePtr& source);
Graph parse_edge_list(const SourcePtr& source, const Poll& poll);
GraphSource parse_graph6(const SourcePtr& source, const Poll& poll);

// Also takes "2.0", as programs that keep weights as floats write them.
int parse_weight(const std::string& text, const lang::Location& where);

}  // namespace riffle::instance
