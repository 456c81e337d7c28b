// What one search found out about one claim case.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "verify/engine/findings.hpp"
#include "verify/explicit/trace_builder.hpp"

namespace riffle::verify {

using Finding = FindingOf<TraceBuilder>;

// Parallel to StateSpace::claim_cases.
using Findings = std::vector<Finding>;

// A condition fails to evaluate in some state of the graph. Thrown by the analyses that follow a search.
struct Unevaluable {
  std::function<bool(StateId)> where;  // true of that state, and of no state where the same question has an answer
};

// The first level with a state that fits.
std::optional<std::size_t> least_depth(const search::Graph& graph, const auto& fits) {
  for (std::size_t depth = 0; depth < graph.levels.size(); ++depth) {
    bool found = false;
    search::for_each_state(graph.levels[depth], [&](StateId state) { found = fits(state) || found; });
    if (found) {
      return depth;
    }
  }
  return {};
}

}  // namespace riffle::verify
