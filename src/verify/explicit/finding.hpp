// What one search found out about one claim case.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "verify/explicit/trace_builder.hpp"
#include "verify/results/result.hpp"

namespace riffle::verify {

struct Finding {
  bool violated = false;
  std::optional<Span> span;  // of a bound

  // Among a claim's violated claim cases, the trace comes from the first of the least rank.
  std::size_t rank = 0;
  // Makes the counterexample or, if the claim case holds, a witness. It lives no longer than the search.
  std::function<void(TraceBuilder&)> show;

  // These count only if it is not violated.
  std::string doubt;        // why it cannot be said to hold, although the search has finished
  bool has_subject = true;  // see Exercise
};

inline constexpr const char* run_is_cut = "a run is cut off, and may go on for ever";
inline constexpr const char* answer_is_cut = "the answer depends on what lies beyond a cutoff";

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
