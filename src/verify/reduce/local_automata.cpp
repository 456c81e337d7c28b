#include "verify/reduce/local_automata.hpp"

#include <algorithm>
#include <limits>

#include "search/components.hpp"

namespace riffle::verify {
namespace {

constexpr unsigned most_ports = std::numeric_limits<LocalAutomata::Ports>::digits;

}  // namespace

LocalAutomata::LocalAutomata(const system::ReferenceSystem& reference, const search::Limits& limits)
    : reference_(&reference),
      limits_(&limits),
      kinds_(reference.machine().program().messages.size()),
      nodes_(reference.size()),
      ports_(reference.channels().size() * kinds_),
      by_channel_(reference.channels().size()),
      messages_(reference.channels().size()) {}

std::uint32_t LocalAutomata::add_local(eval::NodeId id, eval::Value value) {
  Node& node = nodes_[id];
  const auto [entry, added] = node.numbers.try_emplace(value.bits(), node.locals.size());
  if (added) {
    node.locals.push_back({value});
    complete_ = false;
  }
  return entry->second;
}

LocalAutomata::Ports LocalAutomata::add_sends(eval::NodeId from, const eval::Outcome& outcome) {
  Ports sends = 0;
  for (const eval::Parcel& parcel : outcome.sends) {
    const system::ChannelId channel = reference_->channel_of(parcel);
    Node& receiver = nodes_[parcel.to];
    Ports& port = ports_[(channel * kinds_) + eval::kind_of(parcel.message)];
    if (port == 0) {
      port = Ports{1} << (receiver.inlets++ % most_ports);
      by_channel_[channel] |= port;
    }
    if (messages_[channel].insert(parcel.message.bits()).second) {
      receiver.triggers.push_back(
          {{eval::Trigger::Kind::receive, reference_->channels()[channel].from, parcel.message}, port});
      complete_ = false;
    }
    std::vector<Outlet>& outlets = nodes_[from].outlets;
    const auto bit = static_cast<std::size_t>(
        std::ranges::find_if(outlets,
                             [&](const Outlet& known) { return known.to == parcel.to && known.port == port; }) -
        outlets.begin());
    if (bit == outlets.size()) {
      outlets.push_back({parcel.to, port});
    }
    sends |= Ports{1} << (bit % most_ports);
    too_many_ports_ |= receiver.inlets > most_ports || outlets.size() > most_ports;
  }
  return sends;
}

void LocalAutomata::seed(system::Starts& starts) {
  starts.for_each_outcome([this](eval::NodeId id, const eval::Outcome& outcome) {
    add_local(id, outcome.local);
    add_sends(id, outcome);
  });
}

void LocalAutomata::try_trigger(eval::NodeId id, std::uint32_t local) {
  Node& node = nodes_[id];
  const auto [trigger, port] = node.triggers[node.locals[local].tried++];
  outcomes_.clear();
  reference_->machine().step(id, node.locals[local].value, trigger, {}, outcomes_);
  for (const eval::Outcome& outcome : outcomes_) {
    node.locals[local].accepts |= port;
    if (!outcome.failure) {
      const Arc arc{add_local(id, outcome.local), port, add_sends(id, outcome)};
      node.locals[local].arcs.push_back(arc);
    }
  }
}

bool LocalAutomata::grow(std::uint64_t calls) {
  if (!complete_ && calls_ >= calls) {
    return false;  // without a look at each local state, since every level of a search asks
  }
  while (!complete_) {
    complete_ = true;
    for (eval::NodeId id = 0; id < nodes_.size(); ++id) {
      for (std::uint32_t local = 0; local < nodes_[id].locals.size(); ++local) {
        for (; nodes_[id].locals[local].tried < nodes_[id].triggers.size(); ++calls_) {
          if (calls_ >= calls || too_many_ports_) {
            return complete_ = false;
          }
          limits_->check();
          try_trigger(id, local);
        }
      }
    }
    for (std::size_t id = 0; complete_ && id < nodes_.size(); ++id) {
      find_loops(nodes_[id]);
    }
  }
  return !too_many_ports_;
}

// A cycle of the whole system takes each node round a cycle of its own. Not all of its steps can be receives that send
// nothing, for then the channels would drain.
void LocalAutomata::find_loops(Node& node) const {
  std::vector<search::Edge> edges;
  std::vector<std::size_t> ends{0};
  for (Local& local : node.locals) {
    std::ranges::sort(local.arcs);
    local.arcs.erase(std::ranges::unique(local.arcs).begin(), local.arcs.end());
    for (const Arc& arc : local.arcs) {
      edges.push_back({arc.target});
    }
    ends.push_back(edges.size());
  }
  search::Components components(node.locals.size(), *limits_);
  const auto edges_of = [&](std::uint32_t at) { return std::span(edges).subspan(ends[at], ends[at + 1] - ends[at]); };
  for (std::uint32_t number = 0; Local& local : node.locals) {
    components.search(number, edges_of, search::all_edges, [](const auto&) {});
    local.may_loop = std::ranges::any_of(local.arcs, [&](const Arc& arc) {
      return (arc.takes == 0 || arc.sends != 0) && components.together(number, arc.target);
    });
    ++number;
  }
}

}  // namespace riffle::verify
