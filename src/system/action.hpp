// What a step did, less the values involved: the meaning of an edge's label.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "eval/claims.hpp"
#include "system/reference_system.hpp"

namespace riffle::system {

struct Action {
  EventKind kind = EventKind::unprompted;  // of nobody: the empty action must equal no real one
  NodeId node = eval::nobody;
  ChannelId channel = no_channel;
  std::optional<Fault> crash;
  std::vector<lang::EventName> names;                   // of the code that ran, then its marks
  std::vector<std::pair<std::uint32_t, NodeId>> sends;  // each message's kind and receiver
  std::vector<lang::PointId> points;
  eval::Value subject;  // see eval::Outcome

  Action() = default;
  Action(const Event& event, const eval::Outcome& outcome) { assign(event, outcome); }
  // What a node does to reach an initial state: it sends, but takes no step.
  static Action of_start(NodeId node, const eval::Outcome& outcome);
  void assign(const Event& event, const eval::Outcome& outcome);

  [[nodiscard]] bool is(const eval::Did& did) const;
  // How many of its messages a bound counts.
  [[nodiscard]] std::int64_t messages(const eval::Case& bound) const;
  // What it adds to a bound of this kind.
  [[nodiscard]] std::int64_t cost(lang::ClaimKind measure, const eval::Case& bound) const;

  friend bool operator==(const Action&, const Action&) = default;
};

std::size_t hash_value(const Action& action);

}  // namespace riffle::system
