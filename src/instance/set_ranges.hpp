// Initiator sets that follow each other in a family, and are too many to list.
#pragma once

#include <cstdint>
#include <vector>

#include "eval/instance.hpp"
#include "instance/stream.hpp"

namespace riffle::instance {

inline constexpr std::size_t max_sets_in_group = 1024;

struct SetRange {
  eval::NodeId nodes = 0;
  eval::NodeId members = 0;  // of each set; 0 stands for any number but 0
  std::vector<bool> prefix;  // with which each begins, if that number is given

  [[nodiscard]] std::uint64_t size() const;
  [[nodiscard]] Stream<std::vector<bool>> sets() const;
  // Smaller ones with the same sets, in the same order. It must have more than one.
  [[nodiscard]] std::vector<SetRange> parts() const;
};

// In lists of max_sets_in_group.
Stream<std::vector<std::vector<bool>>> batches(Stream<std::vector<bool>> sets);

}  // namespace riffle::instance
