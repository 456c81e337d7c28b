// Run-time values, one word each. Equal values have equal words, so comparing and hashing them is free.
#pragma once

#include <compare>
#include <cstdint>
#include <span>

namespace riffle::eval {

// Integers, booleans, enums, nodes and resources are all numbers here; lang::Type tells them apart. Compound values
// are interned for the life of the process, and may be made and read on any thread.
class Value {
 public:
  constexpr Value() = default;
  static constexpr Value number(std::int64_t n) { return Value(static_cast<std::uint64_t>(n) << 2U); }
  static constexpr Value from_bits(std::uint64_t bits) { return Value(bits); }
  static Value sequence(std::span<const Value> items);

  [[nodiscard]] constexpr std::int64_t as_number() const { return static_cast<std::int64_t>(bits_) >> 2; }
  [[nodiscard]] std::span<const Value> items() const;  // of a sequence

  // Differs from run to run: good for hashing, never for ordering.
  [[nodiscard]] constexpr std::uint64_t bits() const { return bits_; }

  friend constexpr bool operator==(Value, Value) = default;
  friend std::strong_ordering operator<=>(Value a, Value b);  // by content, so the same on every run

 private:
  constexpr explicit Value(std::uint64_t bits) : bits_(bits) {}
  std::uint64_t bits_ = 0;
};

}  // namespace riffle::eval
