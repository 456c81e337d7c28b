// Which deliveries a check lets be taken at once, if they prove confluent. ../soundness.cpp decides.
#pragma once

#include <set>
#include <vector>

#include "eval/claims.hpp"

namespace riffle::verify {

struct EagerScope {
  bool may_change = false;  // the receiver's state
  bool may_send = false;
  // On a persistent network: a message that does nothing is dropped, and one that only makes its receiver send is
  // answered with no proof, since more messages there can only allow more.
  bool persistent = false;
  std::vector<eval::Condition> watched;  // none of them may see it
  std::set<lang::EventName> named;       // nor may it be a step that a claim names
};

}  // namespace riffle::verify
