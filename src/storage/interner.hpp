// Numbers distinct keys 0, 1, 2 and so on, for any number of threads.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <mutex>
#include <variant>
#include <vector>

#include "storage/index.hpp"
#include "storage/spin_lock.hpp"

namespace riffle::storage {

// Entries never move, so a thread that has a number reads its entry without a lock.
template <class Key, class Payload = std::monostate, std::size_t Shards = 1>
class Interner {
 public:
  // NOLINTNEXTLINE(bugprone-exception-escape): moving a small_vector never allocates, though its code could
  struct Entry {
    Key key;
    [[no_unique_address]] Payload payload;
  };

  // For a new key, make() gives the payload. It runs under a lock.
  std::uint32_t intern(const Key& key, const auto& make) {
    const Hash hash = hash_of(key);
    const auto matches = [&](std::uint32_t number) { return (*this)[number].key == key; };
    std::atomic<std::uint32_t>& recent = recent_[(hash >> 1U) % recent_.size()];
    if (const std::uint32_t seen = recent.load(std::memory_order_acquire); seen != 0 && matches(seen - 1)) {
      return seen - 1;
    }
    bool known = true;
    const std::uint32_t number = index_.find_or_add(hash, matches, [&] {
      known = false;
      return append({key, make()});
    });
    if (known) {
      recent.store(number + 1, std::memory_order_release);
    }
    return number;
  }

  std::uint32_t intern(const Key& key) {
    return intern(key, [] { return Payload(); });
  }

  [[nodiscard]] const Entry& operator[](std::uint32_t number) const {
    const unsigned segment = segment_of(number);
    return starts_[segment][number + first_segment - (std::size_t{first_segment} << segment)];
  }

  [[nodiscard]] std::uint32_t size() const {
    const std::scoped_lock lock(mutex_);
    return size_;
  }

 private:
  static constexpr std::uint32_t first_segment = 16;  // each is twice as long as the last

  static unsigned segment_of(std::uint32_t number) { return std::bit_width((number / first_segment) + 1) - 1; }

  std::uint32_t append(Entry entry) {
    const std::scoped_lock lock(mutex_);
    if (const unsigned segment = segment_of(size_); segment == segments_.size()) {
      segments_.emplace_back().reserve(std::size_t{first_segment} << segment);
      starts_[segment] = segments_.back().data();
    }
    segments_.back().push_back(std::move(entry));
    return size_++;
  }

  // Taking a lock moves its cache line between cores, so keys that recur are found here without one: numbers plus one.
  std::array<std::atomic<std::uint32_t>, 64> recent_{};
  std::array<const Entry*, 29> starts_{};

  SharedIndex<std::uint32_t, Shards> index_;

  mutable SpinLock mutex_;  // for appending
  std::uint32_t size_ = 0;

  std::vector<Vector<Entry>> segments_;
};

}  // namespace riffle::storage
