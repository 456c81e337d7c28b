// Where events are enabled, and where the state of the whole system lets those happen that depend on it.
#pragma once

#include <array>
#include <functional>

#include "verify/symbolic/events.hpp"

namespace riffle::verify::symbolic {

using EventTest = std::function<bool(const Event&)>;

enum class Throttled : std::uint8_t { either, yes, no };

// For one finite set of states, whose values have been admitted.
class Turns {
 public:
  Turns() = default;
  Turns(Events& events, Set states);

  [[nodiscard]] const Set& operator[](Turn turn) const { return states_[static_cast<std::size_t>(turn)]; }

  // The states in which one of these events is enabled. A crash counts as enabled whatever its budget.
  [[nodiscard]] Set enabling(const EventTest& chosen, Throttled throttled = Throttled::either) const;

 private:
  [[nodiscard]] Set ready(const Set& states, const EventTest& chosen, Throttled throttled = Throttled::either,
                          int age = 0) const;
  [[nodiscard]] Set receivable(const system::Event& cause, int age) const;
  [[nodiscard]] Set backed_up(const Event& event) const;
  [[nodiscard]] Set round_changes() const;

  Events* events_ = nullptr;
  std::array<Set, turns.size()> states_;
};

}  // namespace riffle::verify::symbolic
