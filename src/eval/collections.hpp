// Sets, lists and maps as Values, each with one form so that equal ones are equal words.
//
// A set of small numbers is a mask; any other set is its ascending sequence. A list is a sequence. A map is the
// sequence of its keys and values in turn, by ascending key, except that the empty map is the empty set.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "eval/value.hpp"

namespace riffle::eval {

inline constexpr Value empty_set = Value::small_set(0);

// The elements of a set or list, or the keys and values of a map, for a range-based `for`.
class Elements {
 public:
  explicit Elements(Value collection) {
    if (collection.is_small_set()) {
      mask_ = collection.mask();
    } else {
      items_ = collection.items();
    }
  }

  [[nodiscard]] Elements begin() const { return *this; }
  [[nodiscard]] static std::nullptr_t end() { return nullptr; }
  bool operator==(std::nullptr_t) const { return mask_ == 0 && items_.empty(); }
  Value operator*() const { return mask_ != 0 ? Value::number(std::countr_zero(mask_)) : items_.front(); }
  Elements& operator++() {
    if (mask_ == 0) items_ = items_.subspan(1);
    mask_ &= mask_ - 1;
    return *this;
  }

 private:
  std::uint64_t mask_ = 0;
  std::span<const Value> items_;
};

inline std::size_t size_of(Value collection) {
  return collection.is_small_set() ? static_cast<std::size_t>(std::popcount(collection.mask()))
                                   : collection.items().size();
}

Value nth(Value collection, std::size_t index);

Value make_set(std::span<Value> elements);  // reorders them
Value singleton(Value element);
bool contains(Value set, Value element);
Value set_union(Value a, Value b);
Value set_minus(Value a, Value b);
Value set_meet(Value a, Value b);

const Value* find_key(Value map, Value key);  // its value, or null
Value put(Value map, Value key, Value value);
Value remove_key(Value map, Value key);
Value keys(Value map);

}  // namespace riffle::eval
