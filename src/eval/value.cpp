#include "eval/value.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <vector>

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

// A stored sequence is its header, which holds half of its hash above its length, and then its items.
bool matches(const Value* stored, Value header, std::span<const Value> items) {
  if (*stored != header) return false;
  for (const Value item : items) {
    if (*++stored != item) return false;
  }
  return true;
}

// One lock's share of all sequences. Stored words never move or change, so reading them needs no lock.
class alignas(64) Shard {
 public:
  const Value* intern(Value header, std::span<const Value> items) {
    const std::scoped_lock lock(mutex_);
    if (2 * count_ >= table_.size()) grow();
    std::size_t slot = home(header);
    for (; table_[slot] != nullptr; slot = (slot + 1) & (table_.size() - 1)) {
      if (matches(table_[slot], header, items)) return table_[slot];
    }
    table_[slot] = store(header, items);
    ++count_;
    return table_[slot];
  }

 private:
  [[nodiscard]] std::size_t home(Value header) const { return (header.bits() >> 32U) & (table_.size() - 1); }

  void grow() {
    std::vector<const Value*> old(std::max<std::size_t>(64, 2 * table_.size()));
    old.swap(table_);
    for (const Value* stored : old) {
      if (stored == nullptr) continue;
      std::size_t slot = home(*stored);
      while (table_[slot] != nullptr) slot = (slot + 1) & (table_.size() - 1);
      table_[slot] = stored;
    }
  }

  const Value* store(Value header, std::span<const Value> items) {
    if (blocks_.empty() || blocks_.back().capacity() - blocks_.back().size() <= items.size()) {
      const std::size_t words = std::size_t{256} << std::min<std::size_t>(blocks_.size(), 7);
      blocks_.emplace_back().reserve(std::max(words, items.size() + 1));
    }
    std::vector<Value>& block = blocks_.back();
    block.push_back(header);
    const Value* stored = &block.back();
    block.insert(block.end(), items.begin(), items.end());
    return stored;
  }

  std::mutex mutex_;
  std::vector<const Value*> table_;
  std::size_t count_ = 0;
  std::vector<std::vector<Value>> blocks_;
};

// Sets in the order of their sorted elements.
std::strong_ordering compare_masks(std::uint64_t a, std::uint64_t b) {
  const auto first = static_cast<unsigned>(std::countr_zero(a ^ b));
  const bool a_has_it = ((a >> first) & 1U) != 0;
  const bool other_goes_on = ((a_has_it ? b : a) >> first) != 0;
  return a_has_it == other_goes_on ? std::strong_ordering::less : std::strong_ordering::greater;
}

}  // namespace

Value Value::sequence(std::span<const Value> items) {
  static std::array<Shard, 32> shards;
  thread_local std::array<const Value*, 4096> recent{};

  const std::uint64_t hash = hash_of(items);
  const Value header((hash & 0xFFFFFFFF00000000ULL) | items.size());
  const Value*& stored = recent[hash % recent.size()];
  if (stored == nullptr || !matches(stored, header, items)) {
    stored = shards[(hash / recent.size()) % shards.size()].intern(header, items);
  }
  return Value(std::bit_cast<std::uintptr_t>(stored) + sequence_tag);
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
