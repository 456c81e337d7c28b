// Makes a trace by walking the reference system, guided by diagrams. At each state it takes the first step that fits,
// as the explicit engine does.
#pragma once

#include <functional>
#include <vector>

#include "verify/symbolic/product.hpp"
#include "verify/symbolic/space.hpp"
#include "verify/trace/trace.hpp"

namespace riffle::verify::symbolic {

class Walk {
 public:
  // On the first initiator set.
  explicit Walk(Space& space);

  Trace trace;

  // Both take a lightest path through `within` to the goal, by weights that no cycle makes 0 or less. The first call
  // also chooses the start, with the automaton in its state 0. They return false, and do nothing, if there is no path.
  bool reach(const ProductArcs& arcs, const Positions& goal, const Positions& within, const Weigh& weigh = one_each,
             const Weigh& weigh_start = {});
  bool reach(const Set& goal) { return reach(everywhere(), {goal}, {space_.graph.reachable}); }

  // From a position in the fair_core(), goes on until it has gone round a fair loop.
  void circle(const ProductArcs& arcs, const std::vector<Requirement>& requirements, const Positions& core);

  void begin_anywhere() { reach(space_.initial); }
  // Adds the first step that fits, wherever it leads.
  void end_with(const std::function<bool(const system::Step&)>& fits);

  [[nodiscard]] ProductArcs everywhere() const;
  [[nodiscard]] bool is_in(const Set& states) const { return states.contains(here().tuple); }
  [[nodiscard]] const system::State& state() const { return trace.state(trace.steps.size()); }

 private:
  struct Position {
    std::uint32_t at = 0;  // in the automaton
    std::vector<Number> tuple;
    friend bool operator==(const Position&, const Position&) = default;
  };

  [[nodiscard]] const Position& here() const { return path_.back(); }
  void advance(const ProductArcs& arcs, const std::function<bool(const Position&, diagram::Weight)>& fits);
  [[nodiscard]] bool is_met(const Requirement& requirement, std::size_t since) const;

  Space& space_;
  std::vector<Position> path_;  // one for each state of the trace
};

}  // namespace riffle::verify::symbolic
