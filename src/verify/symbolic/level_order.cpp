#include "verify/symbolic/level_order.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace riffle::verify::symbolic {
namespace {

using eval::Trigger;
using Line = std::vector<NodeId>;                   // nodes, from the top down
using Partners = std::vector<std::vector<NodeId>>;  // who talks with whom

constexpr unsigned sample_runs = 4;
constexpr unsigned sample_steps_for_a_node = 100;
constexpr std::size_t most_roots = 16;

// Its steps need not all be possible: it knows nothing of time, and delivers in any order.
class SampleRun {
 public:
  SampleRun(const system::ReferenceSystem& reference, std::set<ChannelId>& used, unsigned seed)
      : reference_(reference), used_(used), random_(seed), waiting_(reference.size()) {}

  void run(const std::vector<bool>& initiators) {
    for (NodeId node = 0; node < reference_.size(); ++node) {
      const std::vector<eval::Outcome> ways = reference_.machine().start(node, initiators[node]);
      const eval::Outcome& way = ways[random_() % ways.size()];
      if (way.failure) {
        return;
      }
      around_.locals.push_back(way.local);
      send(way);
    }
    for (std::size_t left = sample_steps_for_a_node * reference_.size(), idle = 0;
         left > 0 && idle < 8 * reference_.size(); ++idle) {
      reference_.check_limits();
      if (step(random_() % reference_.size())) {
        --left;
        idle = 0;
      }
    }
  }

 private:
  void send(const eval::Outcome& outcome) {
    for (const eval::Parcel& parcel : outcome.sends) {
      used_.insert(reference_.channel_of(parcel));
      waiting_[parcel.to].push_back(parcel);
    }
  }

  bool step(NodeId node) {
    std::vector<eval::Parcel>& inbox = waiting_[node];
    around_.in_flight = reference_.machine().role(node).reads_inbox ? inbox : std::vector<eval::Parcel>();
    std::vector<eval::Outcome> outcomes;
    const auto ask = [&](const Trigger& trigger) {
      if (outcomes.empty()) {
        reference_.machine().step(node, around_.locals[node], trigger, around_, outcomes);
      }
      return !outcomes.empty();
    };
    const auto taken = std::ranges::find_if(
        inbox, [&](const eval::Parcel& parcel) { return ask({Trigger::Kind::receive, parcel.from, parcel.message}); });
    if (taken != inbox.end()) {
      inbox.erase(taken);
    }
    if (!ask({Trigger::Kind::unprompted}) && (random_() % 4 != 0 || !ask({Trigger::Kind::timeout}))) {
      return false;
    }
    if (const eval::Outcome& outcome = outcomes[random_() % outcomes.size()]; !outcome.failure) {
      around_.locals[node] = outcome.local;
      send(outcome);
    }
    return true;
  }

  const system::ReferenceSystem& reference_;
  std::set<ChannelId>& used_;
  std::minstd_rand random_;
  eval::Snapshot around_;
  std::vector<std::vector<eval::Parcel>> waiting_;
};

// Depth first, and of a node's branches the largest last, which keeps few nodes open at a time.
Line depth_first(const Partners& partners, NodeId root) {
  std::vector<bool> seen(partners.size());
  const auto visit = [&](const auto& self, NodeId node) -> Line {
    seen[node] = true;
    std::vector<Line> branches;
    for (const NodeId other : partners[node]) {
      if (!seen[other]) {
        branches.push_back(self(self, other));
      }
    }
    std::ranges::stable_sort(branches, {}, &Line::size);
    Line line{node};
    for (const Line& branch : branches) {
      line.append_range(branch);
    }
    return line;
  };
  Line line = visit(visit, root);
  for (NodeId node = 0; node < partners.size(); ++node) {
    const Line more = seen[node] ? Line() : visit(visit, node);
    line.append_range(more);
  }
  return line;
}

// Each next node is the one that leaves the fewest edges open, and among those the one that has waited longest.
Line narrowest_first(const Partners& partners, NodeId root) {
  std::vector<std::pair<int, std::size_t>> costs;
  for (const std::vector<NodeId>& own : partners) {
    costs.emplace_back(static_cast<int>(own.size()), partners.size());
  }
  Line line;
  for (NodeId node = root; line.size() < partners.size(); node = std::ranges::min_element(costs) - costs.begin()) {
    costs[node].first = std::numeric_limits<int>::max();
    for (const NodeId other : partners[node]) {
      costs[other] = {costs[other].first - 2, std::min(costs[other].second, line.size())};
    }
    line.push_back(node);
  }
  return line;
}

// What the diagram must remember across a cut grows with the nodes above it that talk to some below, and less so with
// the number of those edges. This sums a guess at that over all cuts.
double width_of(const Partners& partners, const Line& line) {
  std::vector<std::size_t> below(partners.size());
  std::vector<bool> above(partners.size());
  double edges = 0;
  double open = 0;
  double total = 0;
  for (const NodeId node : line) {
    above[node] = true;
    for (const NodeId other : partners[node]) {
      edges += above[other] ? -1 : 1;
      below[node] += above[other] ? 0 : 1;
      open -= above[other] && --below[other] == 0 ? 1 : 0;
    }
    open += below[node] > 0 ? 1 : 0;
    total += std::exp2(std::min(open + (edges / 2), 1000.0));
  }
  return total;
}

enum class Side : std::uint8_t { lower_end, receiver };  // of a channel, beside which it goes

LevelOrder lay_out(const system::ReferenceSystem& reference, const std::set<ChannelId>& channels, const Line& line,
                   Side side, bool upside_down) {
  std::vector<std::size_t> rank(line.size());
  for (std::size_t at = 0; at < line.size(); ++at) {
    rank[line[at]] = at;
  }
  std::vector<std::vector<std::pair<std::size_t, ChannelId>>> beside(line.size());
  for (const ChannelId id : channels) {
    const NodeId to = reference.channels()[id].to;
    const NodeId from = reference.channels()[id].from == eval::nobody ? to : reference.channels()[id].from;
    const bool by_sender = side == Side::lower_end && rank[from] > rank[to];
    beside[by_sender ? from : to].emplace_back(rank[by_sender ? to : from], id);
  }
  LevelOrder order{{{}}, std::vector<Level>(line.size()), std::vector(reference.channels().size(), no_level)};
  for (const NodeId node : line) {
    beside[node].emplace_back(rank[node], system::no_channel);
    std::ranges::sort(beside[node]);
    for (const auto& [other, channel] : beside[node]) {
      order.places.push_back({channel == system::no_channel ? node : eval::nobody, channel});
    }
  }
  if (upside_down) {
    std::reverse(order.places.begin() + 1, order.places.end());
  }
  for (Level level = 1; level < order.size(); ++level) {
    const auto [node, channel] = order.places[level];
    (node == eval::nobody ? order.of_channel[channel] : order.of_node[node]) = level;
  }
  return order;
}

}  // namespace

std::set<ChannelId> sample_channels(const system::ReferenceSystem& reference,
                                    std::span<const std::vector<bool>> initiator_sets) {
  std::set<ChannelId> used;
  for (unsigned run = 0; run < sample_runs; ++run) {
    SampleRun(reference, used, run + 1).run(initiator_sets[(initiator_sets.size() - 1) * run / (sample_runs - 1)]);
  }
  return used;
}

std::vector<LevelOrder> level_orders(const system::ReferenceSystem& reference, const std::set<ChannelId>& channels) {
  std::set<std::pair<NodeId, NodeId>> edges;
  for (const ChannelId id : channels) {
    if (const auto [from, to, order] = reference.channels()[id]; from != to && from != eval::nobody) {
      edges.insert({{from, to}, {to, from}});
    }
  }
  Partners partners(reference.size());
  for (const auto& [from, to] : edges) {
    partners[from].push_back(to);
  }
  Line best(reference.size());
  std::ranges::iota(best, 0);
  double least = width_of(partners, best);
  Line hubs_first = best;
  std::ranges::stable_sort(hubs_first, std::greater(), [&](NodeId node) { return partners[node].size(); });
  const auto consider = [&](const Line& line) {
    if (const double width = width_of(partners, line); width < least) {
      least = width;
      best = line;
    }
  };
  consider(hubs_first);
  const std::size_t roots = std::min(most_roots, best.size());
  for (std::size_t index = 0; index < roots; ++index) {
    const NodeId root = hubs_first[(hubs_first.size() - 1) * index / std::max<std::size_t>(roots - 1, 1)];
    consider(depth_first(partners, root));
    consider(narrowest_first(partners, root));
  }
  return {lay_out(reference, channels, best, Side::lower_end, false),
          lay_out(reference, channels, best, Side::lower_end, true),
          lay_out(reference, channels, best, Side::receiver, true)};
}

}  // namespace riffle::verify::symbolic
