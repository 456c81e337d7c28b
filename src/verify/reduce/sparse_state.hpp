// A state that is being rewritten. Most channels are empty, so the work goes by a list of the others.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "system/rules.hpp"

namespace riffle::verify {

struct SparseState {
  explicit SparseState(std::size_t fields) : values(fields), listed(fields + 1) {}

  // The fields of all channels that are not empty, and perhaps of some that are, in no set order.
  [[nodiscard]] std::span<const system::FieldId> channels() const { return {listed.data(), count}; }

  void set_channel(system::FieldId field, std::uint32_t value) {
    if (values[field] == 0 && std::ranges::count(channels(), field) == 0) {
      listed[count++] = field;
    }
    values[field] = value;
  }

  void clear_channels() {
    for (const system::FieldId field : channels()) {
      values[field] = 0;
    }
    count = 0;
  }

  system::Values values;
  std::vector<system::FieldId> listed;
  std::size_t count = 0;
};

}  // namespace riffle::verify
