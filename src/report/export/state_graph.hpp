// Every state and step of one small instance, for Graphviz.
#pragma once

#include <string>

#include "search/limits.hpp"
#include "verify/trace/trace.hpp"

namespace riffle::report {

inline constexpr std::size_t most_drawn_states = 2000;

// Throws lang::Error if there are more states than that, eval::Failure and search::Stopped.
std::string state_graph_dot(const verify::ReferenceModel& reference_model, const search::Limits& limits);

}  // namespace riffle::report
