#include "eval/collections.hpp"

#include <algorithm>
#include <iterator>
#include <ranges>
#include <vector>

namespace riffle::eval {
namespace {

// Kept between calls, so that making a collection allocates nothing. `which` tells apart those in use together.
template <int which>
std::vector<Value>& buffer() {
  thread_local std::vector<Value> values;
  values.clear();
  return values;
}

bool is_small(Value element) {
  return element.is_number() && element.as_number() >= 0 && element.as_number() < Value::mask_width;
}

std::uint64_t bit_of(Value small) { return std::uint64_t{1} << static_cast<unsigned>(small.as_number()); }

Value mask_of(std::span<const Value> elements) {
  std::uint64_t mask = 0;
  for (const Value element : elements) mask |= bit_of(element);
  return Value::small_set(mask);
}

Value from_sorted(std::span<const Value> elements) {
  return std::ranges::all_of(elements, is_small) ? mask_of(elements) : Value::sequence(elements);
}

template <int which>
std::span<const Value> sorted_elements(Value set) {
  if (set.is_sequence()) return set.items();
  std::vector<Value>& elements = buffer<which>();
  for (const Value element : Elements(set)) elements.push_back(element);
  return elements;
}

template <class Merge>
Value merged(Value a, Value b, Merge merge) {
  std::vector<Value>& result = buffer<0>();
  merge(sorted_elements<1>(a), sorted_elements<2>(b), std::back_inserter(result));
  return from_sorted(result);
}

std::span<const Value> entries(Value map) { return map == empty_set ? std::span<const Value>() : map.items(); }

// Where the key is, or would go.
std::size_t position(std::span<const Value> entries, Value key) {
  const auto numbers = std::views::iota(std::uint32_t{0}, static_cast<std::uint32_t>(entries.size() / 2));
  const auto found = std::ranges::partition_point(numbers, [&](std::uint32_t i) { return entries[2 * i] < key; });
  return 2 * static_cast<std::size_t>(found - numbers.begin());
}

}  // namespace

Value nth(Value collection, std::size_t index) {
  if (collection.is_sequence()) return collection.items()[index];
  Elements elements(collection);
  for (; index > 0; --index) ++elements;
  return *elements;
}

Value make_set(std::span<Value> elements) {
  if (std::ranges::all_of(elements, is_small)) return mask_of(elements);
  std::ranges::sort(elements);
  return Value::sequence({elements.begin(), std::ranges::unique(elements).begin()});
}

Value singleton(Value element) { return from_sorted({&element, 1}); }

bool contains(Value set, Value element) {
  if (set.is_small_set()) return is_small(element) && (set.mask() & bit_of(element)) != 0;
  return std::ranges::binary_search(set.items(), element);
}

Value set_union(Value a, Value b) {
  if (a.is_small_set() && b.is_small_set()) return Value::small_set(a.mask() | b.mask());
  return merged(a, b, std::ranges::set_union);
}

Value set_minus(Value a, Value b) {
  if (a.is_small_set() && b.is_small_set()) return Value::small_set(a.mask() & ~b.mask());
  return merged(a, b, std::ranges::set_difference);
}

Value set_meet(Value a, Value b) {
  if (a.is_small_set() && b.is_small_set()) return Value::small_set(a.mask() & b.mask());
  return merged(a, b, std::ranges::set_intersection);
}

const Value* find_key(Value map, Value key) {
  const std::span<const Value> all = entries(map);
  const std::size_t at = position(all, key);
  return at < all.size() && all[at] == key ? &all[at + 1] : nullptr;
}

Value put(Value map, Value key, Value value) {
  const std::span<const Value> all = entries(map);
  const std::size_t at = position(all, key);
  std::vector<Value>& result = buffer<0>();
  result.assign(all.begin(), all.end());
  if (at == all.size() || all[at] != key) result.insert(result.begin() + static_cast<std::ptrdiff_t>(at), 2, key);
  result[at + 1] = value;
  return Value::sequence(result);
}

Value remove_key(Value map, Value key) {
  const Value* value = find_key(map, key);
  if (value == nullptr) return map;
  const std::span<const Value> all = map.items();
  std::vector<Value>& result = buffer<0>();
  result.assign(all.data(), value - 1);
  result.insert(result.end(), value + 1, all.data() + all.size());
  return result.empty() ? empty_set : Value::sequence(result);
}

Value keys(Value map) {
  const std::span<const Value> all = entries(map);
  std::vector<Value>& result = buffer<0>();
  for (std::size_t i = 0; i < all.size(); i += 2) result.push_back(all[i]);
  return from_sorted(result);
}

}  // namespace riffle::eval
