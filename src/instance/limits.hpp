// The stated limits on instances and families.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "lang/diagnostic.hpp"

namespace riffle::instance {

inline constexpr int max_nodes = 512;
inline constexpr int max_tree_nodes = 16;  // in trees(a..b)
inline constexpr int max_graph_nodes = 8;  // in graphs(a..b)
inline constexpr int max_board_side = 1024;
inline constexpr int max_nesting = 100;            // in a graph or scenario file
inline constexpr unsigned max_routes = 1'000'000;  // for one agent

// Counts are doubles, so that they cannot overflow. Within these limits they are exact.
inline constexpr double max_instances = 1e12;  // that are taken one by one
inline constexpr double max_instances_counted = 9e15;
inline constexpr double max_weightings = 1e6;
inline constexpr double max_route_tuples = 1e9;
inline constexpr double max_variants = 1000;

// Refuses a graph of more than `max_nodes`.
void require_node_count(std::size_t nodes, const lang::Location& where);

// Refuses a family that has more than `limit` of these things, and says how many it has.
void enforce_limit(double count, double limit, std::string_view things, const lang::Location& where,
                   const std::string& hint);

}  // namespace riffle::instance
