#include "verify/reduce/persistent_sets.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <utility>

namespace riffle::verify {

using eval::NodeId;

PersistentSets::PersistentSets(system::RuleSystem& rule_system, const LocalAutomata& local_automata)
    : rule_system_(&rule_system),
      local_automata_(&local_automata),
      locals_(rule_system.reference().size()),
      places_(rule_system.reference().size()) {
  for (NodeId node = 0; node < places_.size(); ++node) {
    replies_.emplace_back(local_automata.node(node).locals.size());
    visited_.resize(std::max(visited_.size(), replies_.back().size()));
  }
}

void PersistentSets::read_place(NodeId node, search::Packed state) {
  const system::Fields& fields = rule_system_->fields();
  const system::ReferenceSystem& reference = fields.reference();
  const std::uint32_t number = state[system::Fields::of_node(node)];
  std::vector<std::uint32_t>& known = locals_[node];
  if (number >= known.size()) {
    known.resize((2 * std::size_t{number}) + 8);
  }
  if (known[number] == 0) {
    known[number] = local_automata_->node(node).numbers.at(fields.node(node, state).local.bits()) + 1;
  }
  Place& place = places_[node];
  place.local = known[number] - 1;
  const LocalAutomata::Local& local = local_automata_->node(node).locals[place.local];
  place.eligible = place.eligible && place.steps > 0 && !local.may_loop;
  place.sensitive = local.accepts;
  for (system::ChannelId id = reference.first_channel_into(node); id < reference.first_channel_into(node + 1); ++id) {
    const system::Queue& queue = fields.queue(id, state);
    for (const system::Transit& transit : queue) {
      place.waiting |= local_automata_->inward(id, eval::kind_of(transit.message));
    }
    if (!queue.empty() && reference.channels()[id].order == system::Order::fifo) {
      place.sensitive &= ~local_automata_->inward(id);
    }
  }
}

// What the node may send from here on if it is `given` only those kinds of message: a search of its local automaton,
// remembered for each set of kinds.
PersistentSets::Ports PersistentSets::may_send(NodeId node, std::uint32_t local, Ports given) {
  std::vector<Reply>& known = replies_[node][local];
  for (const Reply& reply : known) {
    if (reply.given == given) {
      return reply.sends;
    }
  }
  if (++stamp_ == 0) {
    std::ranges::fill(visited_, stamp_++);
  }
  Ports sends = 0;
  visited_[local] = stamp_;
  for (frontier_.assign(1, local); !frontier_.empty();) {
    const LocalAutomata::Local& from = local_automata_->node(node).locals[frontier_.back()];
    frontier_.pop_back();
    for (const LocalAutomata::Arc& arc : from.arcs) {
      if ((arc.takes & ~given) == 0) {
        sends |= arc.sends;
        if (std::exchange(visited_[arc.target], stamp_) != stamp_) {
          frontier_.push_back(arc.target);
        }
      }
    }
  }
  constexpr std::size_t most_replies = 64;
  if (known.size() == most_replies) {
    known.clear();
  }
  known.push_back({given, sends});
  return sends;
}

// Follows what the stirred nodes may send, and what that may make others send. A chosen node that may so get a new
// step is chosen no more. Returns whether any is left.
bool PersistentSets::spread() {
  while (!stirred_.empty() && chosen_ > 0) {
    const NodeId node = stirred_.back();
    stirred_.pop_back();
    Outlook& outlook = outlooks_[node];
    Ports fresh = may_send(node, places_[node].local, places_[node].waiting | outlook.arriving) & ~outlook.sent;
    for (outlook.sent |= fresh; fresh != 0; fresh &= fresh - 1) {
      const auto [to, port] = local_automata_->node(node).outlets[std::countr_zero(fresh)];
      Outlook& receiver = outlooks_[to];
      receiver.arriving |= port;
      if (receiver.chosen && (places_[to].sensitive & port) != 0) {
        receiver.chosen = false;
        --chosen_;
      }
      if (!receiver.chosen) {
        stirred_.push_back(to);
      }
    }
  }
  stirred_.clear();
  return chosen_ > 0;
}

// Valmari's deletion algorithm: start from all eligible nodes, and leave out each one that can be done without. The
// fixed order matters as much as the size of the set: paths that branched meet again when the same nodes go first on
// all. It spreads once for each node, so a state costs at most the nodes times the channels.
bool PersistentSets::narrow() {
  chosen_ = 0;
  for (NodeId node = 0; node < places_.size(); ++node) {
    outlooks_[node].chosen = places_[node].eligible;
    chosen_ += places_[node].eligible ? 1 : 0;
    if (!places_[node].eligible && places_[node].steps > 0) {
      stirred_.push_back(node);
    }
  }
  if (!spread()) {
    return false;
  }
  for (auto node = static_cast<NodeId>(places_.size()); node-- > 0 && chosen_ > 1;) {
    if (outlooks_[node].chosen) {
      saved_ = outlooks_;
      const unsigned before = chosen_--;
      outlooks_[node].chosen = false;
      stirred_.push_back(node);
      if (!spread()) {
        outlooks_.swap(saved_);
        chosen_ = before;
      }
    }
  }
  return true;
}

void PersistentSets::choose(search::Packed state, std::span<system::Label> labels) {
  if (labels.size() < 2) {
    return;
  }
  assert(stirred_.empty());
  std::ranges::fill(places_, Place{.eligible = true});
  for (const system::Label label : labels) {
    Place& place = places_[rule_system_->action_of(label).node];
    ++place.steps;
    place.eligible = place.eligible && (label & system::label_watched) == 0;
  }
  outlooks_.assign(places_.size(), {});
  bool found = false;
  for (NodeId node = 0; node < places_.size() && !found; ++node) {
    if (places_[node].steps == 1) {
      read_place(node, state);
      found = outlooks_[node].chosen = places_[node].eligible && places_[node].sensitive == 0;
    }
  }
  for (NodeId node = 0; node < places_.size() && !found; ++node) {
    if (places_[node].steps != 1) {
      read_place(node, state);
    }
  }
  if (found || narrow()) {
    for (system::Label& label : labels) {
      label = outlooks_[rule_system_->action_of(label).node].chosen ? label : 0;
      assert((label & system::label_watched) == 0);  // a reduced state takes only steps that no claim can see
    }
    assert(std::ranges::any_of(labels, [](system::Label label) { return label != 0; }));  // or it would seem final
  }
}

}  // namespace riffle::verify
