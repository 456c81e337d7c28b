#include "verify/symbolic/starts.hpp"

#include <algorithm>
#include <deque>
#include <ranges>

#include "diagram/relation.hpp"

namespace riffle::verify::symbolic {

Starts::Starts(FieldMaps& fields, diagram::Forest& forest, const Initiators& given)
    : order_(fields.order),
      forest_(forest),
      first_(given.sets.front()),
      range_(given.range),
      options_(fields.reference.size()) {
  Unplaced missing;
  for (const std::vector<bool>& initiators : given.sets) {
    sets_.push_back(&initiators);
    for (NodeId node = 0; node < options_.size(); ++node) {
      std::vector<Option>& own = options_[node][initiators[node] ? 1 : 0];
      for (system::Way& way :
           own.empty() ? ways_to_start(fields.reference, node, initiators[node]) : std::vector<system::Way>()) {
        if (way.outcome.failure) {
          throw NoSymbolicForm{"a node fails to start"};
        }
        for (const eval::Parcel& parcel : way.outcome.sends) {
          const ChannelId channel = fields.reference.channel_of(parcel);
          missing.channels.insert(missing.channels.end(), fields.order.of_channel[channel] == no_level ? 1 : 0,
                                  channel);
        }
        const Number value = fields.number(node, fields.reference.after({}, way.outcome, way.crash));
        own.push_back({way, value, fields.of_start(node, value, way)});
      }
    }
  }
  if (!missing.channels.empty()) {
    throw std::move(missing);
  }
  std::ranges::sort(sets_, [](const auto* a, const auto* b) { return *a < *b; });
}

// The sets form a trie. Most of its branches have the same states as another, so the cache answers for them.
Set Starts::build(Sets sets, const Choose& choose) {
  const Set everything = Set::everything(forest_);
  std::deque<diagram::Relation> starting;
  for (NodeId node = 0; node < options_.size(); ++node) {
    for (const std::vector<Option>& options : options_[node]) {
      diagram::Relation& relation = starting.emplace_back(forest_);
      for (const Option& option : options) {
        if (const std::optional<diagram::Weight> weight = choose(node, option)) {
          relation.add(option.maps, everything, *weight);
        }
      }
    }
  }
  const Set blank = Set::single(forest_, std::vector<Number>(forest_.levels()));
  if (range_ != nullptr) {
    // By the number of initiators so far. If any will do, 1 stands for all but 0.
    std::vector<Set> with(std::max<std::size_t>(range_->members, 1) + 1);
    with[0] = blank;
    for (std::size_t node = options_.size(); node-- > 0;) {
      const auto start = [&](const Set& states, bool initiator) {
        const bool allowed = node >= range_->prefix.size() || range_->prefix[node] == initiator;
        return allowed ? starting[(2 * node) + (initiator ? 1 : 0)].image(states, everything) : Set();
      };
      for (std::size_t count = with.size() - 1; count > 0; --count) {
        with[count] =
            start(with[count], false) | start(range_->members == 0 ? with[0] | with[1] : with[count - 1], true);
      }
      with[0] = start(with[0], false);
    }
    return with.back();
  }
  const auto from = [&](const auto& self, Sets some, NodeId node) -> Set {
    if (some.empty() || node == options_.size()) {
      return some.empty() ? Set() : blank;
    }
    const auto others = static_cast<std::size_t>(
        std::ranges::partition_point(some, [&](const auto* set) { return !(*set)[node]; }) - some.begin());
    const Set without = starting[2 * node].image(self(self, some.first(others), node + 1), everything);
    return without | starting[(2 * node) + 1].image(self(self, some.subspan(others), node + 1), everything);
  };
  return from(from, sets, 0);
}

diagram::Weight Starts::weight_of(NodeId node, const Option& option, const Weigh& weigh) {
  return weigh ? weigh(system::Action::of_start(node, option.way.outcome)) : 0;
}

Set Starts::all(const Weigh& weigh) {
  return build(sets_, [&](NodeId node, const Option& option) { return weight_of(node, option, weigh); });
}

Set Starts::of(const std::vector<bool>& initiators) {
  const std::vector<bool>* only = &initiators;
  return build({&only, 1}, [](NodeId, const Option&) { return 0; });
}

void Starts::for_each_way(const Weigh& weigh, const std::function<void(Level, Number, diagram::Weight)>& visit) const {
  for (NodeId node = 0; node < options_.size(); ++node) {
    for (const Option& option : options_[node] | std::views::join) {
      visit(order_.of_node[node], option.value, weight_of(node, option, weigh));
    }
  }
}

// A way with a crash passes the same points as the one without, which the budgets always allow.
void Starts::cover(const Set& kept, system::Coverage& coverage) {
  const bool all_kept = kept == all() && range_ == nullptr;
  for (NodeId node = 0; node < options_.size(); ++node) {
    for (const std::vector<Option>& options : options_[node]) {
      for (const Option& option : options) {
        const auto only = [&](NodeId other, const Option& one) {
          return other != node || &one == &option ? std::optional(0) : std::nullopt;
        };
        const auto known = [&](lang::PointId point) { return coverage.has(point); };
        if (all_kept || (!std::ranges::all_of(option.way.outcome.points, known) && build(sets_, only).meets(kept))) {
          coverage.add(option.way.outcome.points);
        }
      }
    }
  }
}

std::vector<std::size_t> Starts::best(const Set& distances, const Weigh& weigh) {
  const std::vector<bool>* only = &first_;
  std::vector<std::size_t> chosen;
  const auto least = [&] {
    const auto choose = [&](NodeId node, const Option& option) {
      const std::vector<Option>& own = options_[node][first_[node] ? 1 : 0];
      return node >= chosen.size() || &option == &own[chosen[node]] ? std::optional(weight_of(node, option, weigh))
                                                                    : std::nullopt;
    };
    return (build({&only, 1}, choose) & distances).least_weight();
  };
  const diagram::Weight wanted = least().value();
  for (NodeId node = 0; node < options_.size(); ++node) {
    chosen.push_back(0);
    while (chosen.back() + 1 < options_[node][first_[node] ? 1 : 0].size() && least() != wanted) {
      ++chosen.back();
    }
  }
  return chosen;
}

}  // namespace riffle::verify::symbolic
