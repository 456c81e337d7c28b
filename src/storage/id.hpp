// Numbers of different things, as different types.
#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>

namespace riffle::storage {

// It converts to and from a plain number, so it can index and be counted. It does not convert to an Id with another
// tag, since C++ never chains two conversions: a channel cannot be passed for a node.
template <class Tag>
class Id {
 public:
  constexpr Id() = default;
  constexpr Id(std::uint32_t number) : number_(number) {}
  constexpr operator std::uint32_t() const { return number_; }

  constexpr Id& operator++() { return *this = number_ + 1; }
  constexpr Id& operator--() { return *this = number_ - 1; }
  constexpr Id operator++(int) { return number_++; }
  constexpr Id operator--(int) { return number_--; }

  friend std::size_t hash_value(Id id) { return id.number_; }

 private:
  std::uint32_t number_ = 0;
};

}  // namespace riffle::storage

template <class Tag>
struct fmt::formatter<riffle::storage::Id<Tag>> : fmt::formatter<std::uint32_t> {};
