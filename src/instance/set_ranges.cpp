#include "instance/set_ranges.hpp"

#include <algorithm>

#include "instance/assignments.hpp"

namespace riffle::instance {

// Doubles would not be exact for the largest.
std::uint64_t SetRange::size() const {
  if (members == 0) return (std::uint64_t{1} << nodes) - 1;
  const std::uint64_t free = nodes - prefix.size();
  const std::uint64_t wanted = members - std::ranges::count(prefix, true);
  std::uint64_t count = 1;
  for (std::uint64_t k = 1; k <= wanted; ++k) count = count * (free - wanted + k) / k;
  return count;
}

Stream<NodeSet> SetRange::sets() const {
  if (members == 0) return flat_map(stream_of(parts()), [](const SetRange& part) { return part.sets(); });
  return map(subsets(nodes - prefix.size(), members - std::ranges::count(prefix, true)),
             [prefix = prefix](NodeSet rest) {
               rest.insert(rest.begin(), prefix.begin(), prefix.end());
               return rest;
             });
}

std::vector<SetRange> SetRange::parts() const {
  std::vector<SetRange> made(members == 0 ? std::size_t{nodes} : 2, *this);
  for (std::size_t at = 0; at < made.size(); ++at) {
    if (members == 0) {
      made[at].members = at + 1;
    } else {
      made[at].prefix.push_back(at == 0);
    }
  }
  return made;
}

Stream<std::vector<NodeSet>> batches(Stream<NodeSet> sets) {
  return [sets = std::move(sets)]() -> std::optional<std::vector<NodeSet>> {
    std::vector<NodeSet> batch;
    while (batch.size() < max_sets_in_group) {
      auto set = sets();
      if (!set) break;
      batch.push_back(std::move(*set));
    }
    if (batch.empty()) return std::nullopt;
    return batch;
  };
}

}  // namespace riffle::instance
