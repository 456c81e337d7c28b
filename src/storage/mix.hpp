// The step from which hashes of words are built.
#pragma once

#include <cstdint>

namespace riffle::storage {

// Spreads every bit of both numbers over the result.
inline std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
  const auto product = static_cast<__uint128_t>(a ^ 0x2d358dccaa6c78a5U) * (b ^ 0x9e3779b97f4a7c15U);
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
}

}  // namespace riffle::storage
