// Which reductions a check used, and which it could not.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace riffle::verify {

enum class Reduction : std::uint8_t {
  partial_order,
  confluence,
  symmetry,
  slicing,
  united_initiators,
  shared_id_orders,
  isomorphism
};

struct ReductionUse {
  Reduction reduction = Reduction::partial_order;
  bool used = true;
  std::string detail;  // what follows the reduction's name in a sentence: for which claims, or why not

  friend auto operator<=>(const ReductionUse&, const ReductionUse&) = default;
};

// A line for each, as reports show them and stored files keep them.
std::set<std::string> describe(const std::set<ReductionUse>& uses);

std::optional<ReductionUse> read_reduction_use(std::string_view line);

}  // namespace riffle::verify
