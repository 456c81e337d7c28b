#include "verify/results/stats.hpp"

namespace riffle::verify {

void SearchStats::merge(const SearchStats& other) {
  states += other.states;
  transitions += other.transitions;
  cut |= other.cut;
  reduced |= other.reduced;
  reductions.insert(other.reductions.begin(), other.reductions.end());
  unread.insert(other.unread.begin(), other.unread.end());
  for (const auto& [claim, seen] : other.exercise) {
    note(claim, seen);
  }
  reached.resize(std::max(reached.size(), other.reached.size()));
  for (std::size_t point = 0; point < other.reached.size(); ++point) {
    reached[point] = reached[point] || other.reached[point];
  }
}

}  // namespace riffle::verify
