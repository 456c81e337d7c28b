// Seeded random models with random claims. All have finitely many states.
#pragma once

#include <cstdint>
#include <string>

namespace riffle::testing {

struct RandomModel {
  std::string model;
  std::string spec;
};

// With `family`, its check has several instances; otherwise one.
RandomModel random_model(std::uint32_t seed, bool family);

// How many seeds a property test tries: `usual`, unless the variable RIFFLE_SEEDS says otherwise.
std::uint32_t seed_count(std::uint32_t usual);

}  // namespace riffle::testing
