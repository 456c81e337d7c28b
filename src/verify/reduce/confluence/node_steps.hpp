// One node's steps as a table over the local states and the triggers that have been named to it, filled in on demand.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "storage/interner.hpp"
#include "system/fields.hpp"

namespace riffle::verify {

class NodeSteps {
 public:
  using Local = std::uint32_t;
  using Trigger = std::uint32_t;
  static constexpr Trigger own = 0;  // all that needs no message: actions, timeouts, crashes and restarts

  struct Message {
    system::ChannelId channel = system::no_channel;
    eval::Value value;
    friend auto operator<=>(const Message&, const Message&) = default;
    friend std::size_t hash_value(const Message& message) { return message.value.bits() + (31 * message.channel); }
  };

  struct Outcome {
    Local local = 0;
    bool failed = false;
    std::uint32_t label = 0;  // equal for steps with the same name and marks, and as lazy
    std::uint32_t points = 0;
    std::vector<Message> sends;
  };

  // observe(local) is all that anything but the node itself can see of a local state.
  NodeSteps(const system::ReferenceSystem& reference, eval::NodeId node,
            std::function<eval::Value(eval::Value)> observe)
      : reference_(reference), node_(node), observe_(std::move(observe)) {
    messages_.intern({});
  }

  Local number(const system::NodeState& state) {
    return locals_.intern(state, [&] { return observe_(state.local); });
  }
  Trigger number(const Message& message) { return messages_.intern(message); }
  [[nodiscard]] const system::NodeState& state(Local local) const { return locals_[local].key; }
  [[nodiscard]] const Message& message(Trigger trigger) const { return messages_[trigger].key; }
  [[nodiscard]] bool look_alike(Local a, Local b) const { return locals_[a].payload == locals_[b].payload; }
  [[nodiscard]] std::span<const lang::EventName> names(const Outcome& one) const {
    return labels_[one.label].key.first;
  }
  [[nodiscard]] std::span<const lang::PointId> points(const Outcome& one) const { return points_[one.points].key; }

  // They stay in place. Steps that a crash cuts short are among them, whatever is left of the budgets.
  std::span<const Outcome> outcomes(Local local, Trigger trigger) {
    if (local < table_.size() && trigger < table_[local].size() && table_[local][trigger] != 0) {
      return lists_[table_[local][trigger] - 1];
    }
    return fill(local, trigger);
  }

 private:
  std::span<const Outcome> fill(Local local, Trigger trigger);

  const system::ReferenceSystem& reference_;
  eval::NodeId node_;
  std::function<eval::Value(eval::Value)> observe_;
  storage::Interner<system::NodeState, eval::Value> locals_;
  storage::Interner<Message> messages_;
  storage::Interner<std::pair<std::vector<lang::EventName>, bool>> labels_;
  storage::Interner<std::vector<lang::PointId>> points_;
  std::vector<std::vector<std::uint32_t>> table_;  // places in `lists_`, plus one
  std::vector<std::vector<Outcome>> lists_;
};

}  // namespace riffle::verify
