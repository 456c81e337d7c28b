// The actions that the labels of edges stand for, shared by all threads.
#pragma once

#include "storage/interner.hpp"
#include "system/action.hpp"
#include "system/rules.hpp"

namespace riffle::system {

// A label's number is `label >> label_shift`. Number 0 is an action of no node that sends nothing.
class Labels {
 public:
  Labels() { actions_.intern({}); }

  // Without flags.
  Label of(const Action& action) { return actions_.intern(action) << label_shift; }

  [[nodiscard]] std::uint32_t size() const { return actions_.size(); }
  [[nodiscard]] const Action& action(std::uint32_t number) const { return actions_[number].key; }

 private:
  storage::Interner<Action> actions_;
};

}  // namespace riffle::system
