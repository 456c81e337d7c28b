// Deals a family out to shards.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <queue>
#include <utility>
#include <vector>

#include "instance/family.hpp"
#include "verify/results/result.hpp"

namespace riffle::verify {

// The family of a check. It tells apart all that the spec, or that of its `only where`, can. Throws lang::Error.
struct Condense {
  bool ids = false;  // where the check's searches allow it; see instance::Request
  bool initiators = false;
};
instance::Family open_family(const Plan& plan, const instance::Poll& poll, Condense condense = {});

// A group, or a stretch of its initiator sets. Positions count the family's instances that come before.
struct FamilyPart {
  instance::Group group;
  std::uint64_t group_begin = 0;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

// Each part goes to the shard that has the fewest instances so far, which every shard can work out alone. So all
// shards get instances of every size, and differ by less than one part.
class ShardSplitter {
 public:
  ShardSplitter(instance::Family& family, Shard shard);

  // Nothing if the next part is another shard's, or there is none.
  std::optional<FamilyPart> deal();
  [[nodiscard]] bool exhausted() const { return exhausted_; }

 private:
  using Load = std::pair<std::uint64_t, std::uint32_t>;  // instances, and whose

  instance::Family& family_;
  Shard shard_;
  std::priority_queue<Load, std::vector<Load>, std::greater<>> loads_;
  instance::Group group_;
  std::uint64_t group_begin_ = 0;
  std::uint64_t position_ = 0;
  std::size_t cuts_ = 0;  // the parts of the group
  std::size_t dealt_ = 0;
  bool exhausted_ = false;
};

}  // namespace riffle::verify
