// The simplest checker that could work: the plain interpreter, a std::map, and fixpoints by repetition.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "verify/results/result.hpp"

namespace riffle::testing {

struct NaiveResult {
  std::uint64_t states = 0;
  std::uint64_t transitions = 0;
  bool failed = false;                              // then nothing else counts
  std::map<std::string, verify::Verdict> verdicts;  // of all claims but ltl
  std::map<std::string, verify::Span> spans;
  std::map<std::string, std::size_t> shortest;  // counterexamples that end in a state
};

// The plan's first instance, with time bounds or with all other claims. Nothing if it has more states than given.
std::optional<NaiveResult> check_naively(const verify::Plan& plan, bool time_bounds, std::size_t most_states);

}  // namespace riffle::testing
