// Counts and coverage, which add up over the instances of a check.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "verify/results/reductions.hpp"
#include "verify/results/vacuity.hpp"

namespace riffle::verify {

// What a search, or many, saw apart from the verdicts.
struct SearchStats {
  std::uint64_t states = 0;
  std::uint64_t transitions = 0;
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

  void merge(const SearchStats& other);
};

}  // namespace riffle::verify
