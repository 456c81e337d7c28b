// Run-time values, one word each. Equal values have equal words, so comparing and hashing them is free.
#pragma once

#include <bit>
#include <compare>
#include <cstdint>
#include <span>

namespace riffle::eval {

// Integers, booleans, enums, nodes and resources are all numbers here; lang::Type tells them apart. Compound values
// are interned, and may be made and read on any thread. They live as long as the ValueRegion that was open when they
// were first made or, if none was, as long as the process.
class Value {
 public:
  constexpr Value() = default;
  static constexpr Value number(std::int64_t n) { return Value(static_cast<std::uint64_t>(n) << 2U); }
  static constexpr Value from_bits(std::uint64_t bits) { return Value(bits); }
  static Value sequence(std::span<const Value> items);
  // This sequence and then more. A long one shares its items with the result, so a list grows in constant time and
  // space.
  [[nodiscard]] Value extended(std::span<const Value> more) const;
  static constexpr Value none() { return Value(none_tag); }
  // The set of the numbers whose bits are set. Every set of numbers below `mask_width` has this form.
  static constexpr Value small_set(std::uint64_t mask) { return Value((mask << 2U) | mask_tag); }
  static constexpr std::int64_t mask_width = 61;

  [[nodiscard]] constexpr bool is_number() const { return (bits_ & 3U) == 0; }
  [[nodiscard]] constexpr bool is_small_set() const { return (bits_ & 3U) == mask_tag; }
  [[nodiscard]] constexpr bool is_sequence() const { return (bits_ & 3U) == sequence_tag; }
  [[nodiscard]] constexpr std::uint64_t mask() const { return bits_ >> 2U; }

  [[nodiscard]] constexpr std::int64_t as_number() const { return static_cast<std::int64_t>(bits_) >> 2; }
  [[nodiscard]] std::span<const Value> items() const;  // of a sequence

  // Differs from run to run: good for hashing, never for ordering.
  [[nodiscard]] constexpr std::uint64_t bits() const { return bits_; }

  friend constexpr bool operator==(Value, Value) = default;
  friend std::strong_ordering operator<=>(Value a, Value b);  // by content, so the same on every run

 private:
  static constexpr std::uint64_t mask_tag = 1;
  static constexpr std::uint64_t sequence_tag = 2;
  static constexpr std::uint64_t none_tag = 3;

  friend class ValueHeap;
  constexpr explicit Value(std::uint64_t bits) : bits_(bits) {}
  std::uint64_t bits_ = 0;
};

// A sequence points at its length. The items of a short one follow that, and for a long one a pointer to them.
inline constexpr std::size_t longest_inline_sequence = 64;

inline std::span<const Value> Value::items() const {
  const auto* header = std::bit_cast<const Value*>(static_cast<std::uintptr_t>(bits_ - sequence_tag));
  if (header->bits_ > longest_inline_sequence) [[unlikely]] {
    return {std::bit_cast<const Value*>(static_cast<std::uintptr_t>(header[1].bits_)), header->bits_};
  }
  return {header + 1, header->bits_};
}

}  // namespace riffle::eval
