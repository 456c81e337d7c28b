// The reachable states of an instance as one diagram, and the sets of them that all kinds of claim need.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "search/limits.hpp"
#include "verify/plan/pass.hpp"
#include "verify/symbolic/conditions.hpp"
#include "verify/symbolic/steps.hpp"

namespace riffle::verify::symbolic {

class Space {
 public:
  Space(const Pass& pass, const system::ReferenceSystem& reference, const search::Limits& limits, LevelOrder order,
        diagram::Forest& forest, Initiators initiators);

  // Finds the states, and all the members below. Throws NoSymbolicForm and Unplaced.
  void explore();

  const Pass& pass;
  const search::Limits& limits;
  const Initiators initiators;
  diagram::Forest& forest;
  FieldMaps fields;
  Events events;
  Starts starts;
  Graph graph;
  system::Coverage coverage;
  std::optional<Conditions> conditions;  // on the reachable states
  std::optional<Steps> steps;            // all of them

  Set initial;
  bool start_is_cut = false;
  Set final;
  Set failing;  // a step from here is a run-time error
  Set cutting;  // a step from here is cut off, or it is at a `stop`
  std::uint64_t transitions = 0;

  [[nodiscard]] bool any_cut() const { return start_is_cut || !cutting.empty(); }
  [[nodiscard]] Set stops() const { return graph.reachable - graph.explored(); }
  // The explored states from which a step of one of these events is cut off.
  Set cut_off(const EventTest& chosen);

  // The fewest steps from an initial state into the set, which must not be empty.
  std::size_t depth_of(const Set& states);

 private:
  Set begin();
  [[nodiscard]] bool meets_constraints(std::vector<Number> tuple, Level level, Number value) const;
  Set spread(const Set& from, Events::ValueTest admits);
  void apply_cutoffs(const Set& begun, const Set& wide, Conditions& on_wide);
  void survey();

  eval::SetEvaluator evaluator_;
  std::size_t quota_ = 0;  // of values at a level
  Set dropped_;
  Set depths_;
};

inline bool any_event(const Event& /*event*/) { return true; }
inline diagram::Weight one_each(const system::Action& /*action*/) { return 1; }

}  // namespace riffle::verify::symbolic
