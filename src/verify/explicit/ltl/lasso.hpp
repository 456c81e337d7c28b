// A short fair run that an automaton accepts: a shortest way to where such a run can stay, then a loop.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <vector>

#include "verify/explicit/ltl/fair_cycles.hpp"
#include "verify/explicit/trace_builder.hpp"

namespace riffle::verify {

// The automaton must accept some fair run. As a PathQuery's memory, a number is the automaton's state.
class Lassos {
 public:
  Lassos(const Runs& runs, std::size_t automaton);

  // The least number of steps to a position where an accepted run can stay.
  [[nodiscard]] std::size_t distance();
  void show(TraceBuilder& builder);

 private:
  bool rests(StateId state, std::uint32_t at);
  [[nodiscard]] const FairCycles* cycles_through(StateId state, std::uint32_t at) const;
  PathQuery approach();

  Runs runs_;
  const Automaton* automaton_;
  std::deque<FairCycles> cycles_;
  std::map<std::uint32_t, std::vector<bool>> accepts_for_ever_;  // by valuation
};

}  // namespace riffle::verify
