#include "verify/results/stats.hpp"

#include <boost/multiprecision/cpp_int.hpp>
#include <charconv>
#include <limits>

namespace riffle::verify {

void SearchStats::set_states(const std::string& decimal) {
  const bool fits = std::from_chars(decimal.data(), decimal.data() + decimal.size(), states).ec == std::errc();
  states = fits ? states : std::numeric_limits<std::uint64_t>::max();
  many_states = fits ? "" : decimal;
}

void SearchStats::merge(const SearchStats& other) {
  if (other.states < ~states) {
    states += other.states;
  } else {
    using boost::multiprecision::cpp_int;
    set_states(cpp_int(cpp_int(exact_states()) + cpp_int(other.exact_states())).str());
  }
  transitions += std::min(other.transitions, ~transitions);
  reachable_states = other.reachable_states.empty() ? reachable_states : other.reachable_states;
  engines.insert(other.engines.begin(), other.engines.end());
  left_to_explicit.insert(other.left_to_explicit.begin(), other.left_to_explicit.end());
  walks += other.walks;
  safe_depth = std::max(safe_depth, other.safe_depth);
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
