// Tables with one row for each value of an enum.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

namespace riffle::lang {

// Whether the rows' keys are all the values before `end`, in order.
template <class Row, std::size_t size, class Key>
constexpr bool has_every_row(const std::array<Row, size>& table, Key end) {
  std::size_t next = 0;
  return size == static_cast<std::size_t>(end) &&
         std::ranges::all_of(table, [&](const Row& row) { return static_cast<std::size_t>(row.key) == next++; });
}

}  // namespace riffle::lang
