// Numbers distinct keys 0, 1, 2 and so on, for any number of threads.
#pragma once

#include <array>
#include <bit>
#include <boost/container_hash/hash.hpp>
#include <cstdint>
#include <mutex>
#include <optional>
#include <variant>
#include <vector>

#include "system/spin_lock.hpp"

namespace riffle::system {

// Entries never move, so a thread that has a number reads its entry without a lock.
template <class Key, class Payload = std::monostate>
class Interner {
 public:
  struct Entry {
    Key key;
    [[no_unique_address]] Payload payload;
  };

  std::uint32_t intern(const Key& key) {
    const std::uint32_t hash = hash_of(key);
    const std::scoped_lock lock(mutex_);
    const std::optional<std::uint32_t> known = find(key, hash);
    return known ? *known : add({key, {}}, hash);
  }

  // For a new key, make() gives the payload. It runs without the lock, so it may run on two threads at once.
  std::uint32_t intern(const Key& key, const auto& make) {
    const std::uint32_t hash = hash_of(key);
    std::unique_lock lock(mutex_);
    if (const std::optional<std::uint32_t> known = find(key, hash)) {
      return *known;
    }
    lock.unlock();
    Entry entry{key, make()};
    lock.lock();
    const std::optional<std::uint32_t> known = find(key, hash);
    return known ? *known : add(std::move(entry), hash);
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

  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t number_plus_one = 0;
  };

  static unsigned segment_of(std::uint32_t number) { return std::bit_width((number / first_segment) + 1) - 1; }
  static std::uint32_t hash_of(const Key& key) { return (boost::hash<Key>{}(key) * 0x9e3779b97f4a7c15U) >> 32U; }

  [[nodiscard]] std::optional<std::uint32_t> find(const Key& key, std::uint32_t hash) const {
    for (std::size_t at = hash; !slots_.empty(); ++at) {
      const Slot& slot = slots_[at & (slots_.size() - 1)];
      if (slot.number_plus_one == 0) {
        break;
      }
      if (slot.hash == hash && (*this)[slot.number_plus_one - 1].key == key) {
        return slot.number_plus_one - 1;
      }
    }
    return {};
  }

  void place(Slot slot) {
    std::size_t at = slot.hash;
    while (slots_[at & (slots_.size() - 1)].number_plus_one != 0) {
      ++at;
    }
    slots_[at & (slots_.size() - 1)] = slot;
  }

  std::uint32_t add(Entry entry, std::uint32_t hash) {
    if (const unsigned segment = segment_of(size_); segment == segments_.size()) {
      segments_.emplace_back().reserve(std::size_t{first_segment} << segment);
      starts_[segment] = segments_.back().data();
      std::vector<Slot> old(std::size_t{4} * first_segment << segment);
      old.swap(slots_);
      for (const Slot& slot : old) {
        if (slot.number_plus_one != 0) {
          place(slot);
        }
      }
    }
    segments_.back().push_back(std::move(entry));
    place({hash, size_ + 1});
    return size_++;
  }

  mutable SpinLock mutex_;
  std::vector<std::vector<Entry>> segments_;
  std::array<const Entry*, 29> starts_{};
  std::vector<Slot> slots_;
  std::uint32_t size_ = 0;
};

}  // namespace riffle::system
