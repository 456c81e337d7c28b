// Who owns the compound values. A search makes far more of them than its results need, so it runs in a region that is
// freed whole, and the few that must stay are copied out first.
#pragma once

#include <memory>
#include <unordered_map>

#include "eval/value.hpp"

namespace riffle::eval {

class ValueHeap;

// While it is open, it owns each new value of every thread. At most one is open at a time, and no other thread may be
// making values when it is opened or closed.
class ValueRegion {
 public:
  ValueRegion();
  ValueRegion(const ValueRegion&) = delete;
  ValueRegion& operator=(const ValueRegion&) = delete;
  ~ValueRegion();

  // Its values stay readable until it is destroyed, but are no longer equal to those made from now on.
  void close();

  // Closes it, and gives an equal value that outlives it.
  Value copy_out(Value value);

 private:
  std::unique_ptr<ValueHeap> heap_;
  std::unordered_map<const Value*, Value> copies_;  // the longest, by where the original's items lie
};

}  // namespace riffle::eval
