#include "eval/value.hpp"

#include <algorithm>

namespace riffle::eval {
namespace {

// Sets in the order of their sorted elements.
std::strong_ordering compare_masks(std::uint64_t a, std::uint64_t b) {
  const auto first = static_cast<unsigned>(std::countr_zero(a ^ b));
  const bool a_has_it = ((a >> first) & 1U) != 0;
  const bool other_goes_on = ((a_has_it ? b : a) >> first) != 0;
  return a_has_it == other_goes_on ? std::strong_ordering::less : std::strong_ordering::greater;
}

}  // namespace

std::strong_ordering operator<=>(Value a, Value b) {
  if (a == b) return std::strong_ordering::equal;
  if (a.is_number() && b.is_number()) return a.as_number() <=> b.as_number();
  if (a.is_small_set() && b.is_small_set()) return compare_masks(a.mask(), b.mask());
  if (a.is_sequence() && b.is_sequence()) {
    const std::span<const Value> left = a.items();
    const std::span<const Value> right = b.items();
    return std::lexicographical_compare_three_way(left.begin(), left.end(), right.begin(), right.end());
  }
  return ((a.bits() + 1) & 3U) <=> ((b.bits() + 1) & 3U);  // by tag, with `none` first
}

}  // namespace riffle::eval
