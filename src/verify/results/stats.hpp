// Counts and coverage, which add up over the instances of a check.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "verify/results/reductions.hpp"
#include "verify/results/vacuity.hpp"

namespace riffle::verify {

// What a search, or many, saw apart from the verdicts.
struct SearchStats {
  std::uint64_t states = 0;  // these two stop at the largest number
  std::uint64_t transitions = 0;
  std::string many_states;       // in decimal, if they are more than that
  std::string reachable_states;  // of the latest symbolic search without a clock
  std::set<EngineKind> engines;
  std::set<std::string> left_to_explicit;  // why the symbolic engine gave an instance up
  std::uint64_t walks = 0;                 // at random
  std::int64_t safe_depth = -1;  // of a search that met a limit: no run so long breaks an invariant that it left open
  bool cut = false;
  bool reduced = false;  // by partial order
  std::set<ReductionUse> reductions;
  std::set<std::uint32_t> unread;
  std::vector<bool> reached;                   // for each point of the program
  std::map<std::uint32_t, Exercise> exercise;  // by claim

  [[nodiscard]] Exercise exercise_of(std::uint32_t claim) const {
    return exercise.contains(claim) ? exercise.at(claim) : Exercise::no_case;
  }
  void note(std::uint32_t claim, Exercise seen) { exercise[claim] = std::max(exercise[claim], seen); }

  [[nodiscard]] std::string exact_states() const { return many_states.empty() ? std::to_string(states) : many_states; }
  void set_states(const std::string& decimal);

  void merge(const SearchStats& other);
};

}  // namespace riffle::verify
