// All that each node could ever do, and more: its steps from every local state that it may have, on every message that
// may be sent to it, whatever the order. The step tables cannot tell this, since they hold only what has been tried.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "search/limits.hpp"
#include "system/reference_system.hpp"

namespace riffle::verify {

class LocalAutomata {
 public:
  // A port is one kind of message on one channel. Each node numbers its own, inward and outward, as bits.
  using Ports = std::uint64_t;

  struct Arc {
    std::uint32_t target = 0;
    Ports takes = 0;
    Ports sends = 0;
    friend auto operator<=>(const Arc&, const Arc&) = default;
  };
  struct Local {
    eval::Value value;
    std::vector<Arc> arcs;
    Ports accepts = 0;
    bool may_loop = false;  // one of its steps may be what keeps an endless run going
    std::size_t tried = 0;  // triggers
  };
  struct Outlet {
    eval::NodeId to = 0;
    Ports port = 0;
  };
  struct Node {
    std::vector<Local> locals;
    std::vector<Outlet> outlets;                               // where each outward port leads
    std::unordered_map<std::uint64_t, std::uint32_t> numbers;  // of the locals, by their values' bits
    std::vector<std::pair<eval::Trigger, Ports>> triggers{{}};
    unsigned inlets = 0;
  };

  LocalAutomata(const system::ReferenceSystem& reference, const search::Limits& limits);

  void seed(system::Starts& starts);

  // Goes on until all is known or the interpreter has been called so many times in all. Returns whether all is known.
  bool grow(std::uint64_t calls);

  [[nodiscard]] const Node& node(eval::NodeId id) const { return nodes_[id]; }
  [[nodiscard]] Ports inward(system::ChannelId channel) const { return by_channel_[channel]; }
  [[nodiscard]] Ports inward(system::ChannelId channel, std::uint32_t kind) const {
    return ports_[(channel * kinds_) + kind];
  }

 private:
  std::uint32_t add_local(eval::NodeId id, eval::Value value);
  Ports add_sends(eval::NodeId from, const eval::Outcome& outcome);
  void try_trigger(eval::NodeId id, std::uint32_t local);
  void find_loops(Node& node) const;

  const system::ReferenceSystem* reference_;
  const search::Limits* limits_;
  std::size_t kinds_;
  std::vector<Node> nodes_;
  std::vector<Ports> ports_;
  std::vector<Ports> by_channel_;
  std::vector<std::unordered_set<std::uint64_t>> messages_;  // of each channel
  std::vector<eval::Outcome> outcomes_;
  std::uint64_t calls_ = 0;
  bool complete_ = false;
  bool too_many_ports_ = false;
};

}  // namespace riffle::verify
