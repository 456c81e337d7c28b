#include "eval/value.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <mutex>

#include "storage/index.hpp"

namespace riffle::eval {
namespace {

std::uint64_t hash_of(std::span<const Value> items) {
  std::uint64_t hash = items.size();
  for (const Value item : items) {
    hash = (std::rotl(hash, 29) ^ item.bits()) * 0x9E3779B97F4A7C15ULL;
  }
  hash = (hash ^ (hash >> 32U)) * 0xD6E8FEB86659FD93ULL;
  return hash ^ (hash >> 32U);
}

// Each thread fills blocks of its own, so that what it has just made stays in its cache. Stored words never
// move or change, so reading them needs no lock.
const Value* store(std::span<const Value> items) {
  static std::mutex mutex;
  static std::deque<storage::Vector<Value>> blocks;
  thread_local storage::Vector<Value>* block = nullptr;
  if (block == nullptr || block->capacity() - block->size() <= items.size()) {
    const std::size_t words =
        block == nullptr ? 256 : std::min(2 * block->capacity(), storage::huge_page / sizeof(Value));
    const std::scoped_lock lock(mutex);
    block = &blocks.emplace_back();
    block->reserve(std::max(words, items.size() + 1));
  }
  const Value* length = &block->emplace_back(Value::from_bits(items.size()));
  block->insert(block->end(), items.begin(), items.end());
  return length;
}

// Sets in the order of their sorted elements.
std::strong_ordering compare_masks(std::uint64_t a, std::uint64_t b) {
  const auto first = static_cast<unsigned>(std::countr_zero(a ^ b));
  const bool a_has_it = ((a >> first) & 1U) != 0;
  const bool other_goes_on = ((a_has_it ? b : a) >> first) != 0;
  return a_has_it == other_goes_on ? std::strong_ordering::less : std::strong_ordering::greater;
}

}  // namespace

Value Value::sequence(std::span<const Value> items) {
  struct Recent {
    std::uint64_t hash;
    Value value;
  };
  static storage::SharedIndex<std::uint64_t, 16> all;  // their bits
  thread_local std::array<Recent, 2048> recents{};

  const std::uint64_t hash = hash_of(items);
  const auto matches = [&](std::uint64_t known) { return std::ranges::equal(Value(known).items(), items); };
  Recent& recent = recents[hash % recents.size()];
  if (recent.hash != hash || !recent.value.is_sequence() || !matches(recent.value.bits())) {
    const auto make = [&] { return std::bit_cast<std::uintptr_t>(store(items)) + sequence_tag; };
    recent = {hash, Value(all.find_or_add(storage::spread(hash), matches, make))};
  }
  return recent.value;
}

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
