// A run that the user builds a step at a time, and the commands that change or show it.
#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "report/view/text.hpp"
#include "search/limits.hpp"
#include "verify/trace/trace.hpp"

namespace riffle::cli {

// With several initial states, choosing one is the first step.
class Walk {
 public:
  Walk(verify::Trace trace, std::uint64_t seed, const search::Limits& limits);
  void show_trace(report::Lines& out) const;
  void show_choices(report::Lines& out) const;

  // Whether the walk has moved.
  bool obey(const std::string& command, const std::string& argument, report::Lines& out);

  // Stops early where a claim is violated or no step is left.
  void wander(std::uint64_t count);

 private:
  struct Violation {
    std::uint32_t claim = 0;
    std::uint32_t case_index = 0;
    std::string reason;
  };

  [[nodiscard]] bool started() const { return !trace_.start.outcomes.empty(); }
  [[nodiscard]] const system::State& last() const { return trace_.state(trace_.steps.size()); }
  [[nodiscard]] bool has_state() const { return !last().nodes.empty(); }

  void require_state() const;
  [[nodiscard]] std::vector<system::Step> enabled() const;
  bool take(std::size_t choice);
  void undo(std::uint64_t count);
  void show_frames(report::Lines& out, std::size_t first) const;

  // The claims that the last step alone shows to be false.
  [[nodiscard]] std::vector<Violation> violations() const;

  void save(const std::string& file) const;

  verify::Trace trace_;
  const system::ReferenceSystem& reference_;
  mutable system::Starts starts_;
  std::mt19937_64 random_;  // its numbers, unlike a distribution's, are the same everywhere
  const search::Limits& limits_;
};

}  // namespace riffle::cli
