#include "verify/symbolic/views.hpp"

#include <algorithm>

#include "system/moves.hpp"

namespace riffle::verify::symbolic {
namespace {

constexpr std::size_t most_views = 200'000;

}  // namespace

Views::Views(Events& events) : events_(events), fields_(events.fields), appearances_(fields_.reference.size()) {
  for (NodeId node = 0; node < fields_.reference.size(); ++node) {
    if (!system::looks_around(fields_.reference.machine().role(node))) {
      continue;
    }
    std::vector<LocalMap*> maps;
    maps.reserve(fields_.order.size());
    for (Level level = 0; level < fields_.order.size(); ++level) {
      maps.push_back(fields_.new_map(level, [this, level, seen = sight(node, level)](Number from, auto& to) {
        const bool alike = seen == Sight::appearance;
        to.push_back(alike ? first_alike(fields_.order.places[level].node, from) : seen == Sight::nothing ? 0 : from);
      }));
    }
    lookers_.push_back({node, diagram::Relation(events.forest)});
    lookers_.back().to_view.add(maps, Set::everything(events.forest));
  }
}

Views::Sight Views::sight(NodeId node, Level level) const {
  const auto [other, channel] = fields_.order.places[level];
  if (other == node || (channel != system::no_channel && fields_.reference.channels()[channel].to == node)) {
    return Sight::everything;
  }
  return other != eval::nobody && fields_.reference.machine().role(node).reads_others ? Sight::appearance
                                                                                      : Sight::nothing;
}

Number Views::first_alike(NodeId node, Number value) {
  const eval::Value part = fields_.reference.machine().visible_part(node, fields_.node(node, value).local);
  return appearances_[node].first.try_emplace(part, value).first->second;
}

void Views::learn(Looker& looker, std::span<const Number> view) {
  if (++count_ > most_views) {
    throw NoSymbolicForm{"nodes that read their inbox or other nodes see too many different things"};
  }
  const system::ReferenceSystem& reference = fields_.reference;
  eval::Snapshot around;
  for (NodeId node = 0; reference.machine().role(looker.node).reads_others && node < reference.size(); ++node) {
    around.locals.push_back(fields_.node(node, view[fields_.order.of_node[node]]).local);
  }
  std::vector<std::pair<ChannelId, eval::Value>> messages;
  for (ChannelId id = reference.first_channel_into(looker.node); id < reference.first_channel_into(looker.node + 1);
       ++id) {
    const Level level = fields_.order.of_channel[id];
    const system::Queue& queue = fields_.queue(id, level == no_level ? 0 : view[level]);
    for (std::size_t position = 0; position < queue.size(); ++position) {
      const eval::Value message = queue[position].message;
      around.in_flight.push_back({reference.channels()[id].from, looker.node, message});
      if (may_come_next(queue, position, reference.channels()[id].order) &&
          !std::ranges::contains(messages, std::pair(id, message))) {
        messages.emplace_back(id, message);
      }
    }
  }
  const Number own = view[fields_.order.of_node[looker.node]];
  looker.lessons.emplace_back(std::vector(view.begin(), view.end()),
                              events_.learn_in_view(looker.node, own, around, messages));
}

Set Views::states_with(NodeId node, std::span<const Number> view) {
  Set states = Set::everything(events_.forest);
  for (Level level = fields_.order.size(); level-- > 0;) {
    if (const Sight seen = sight(node, level); seen != Sight::nothing) {
      states &= Set::where(events_.forest, level,
                           seen == Sight::everything ? std::vector{view[level]}
                                                     : appearances_[fields_.order.places[level].node].all[view[level]]);
    }
  }
  return states;
}

bool Views::learn(const Set& states, const std::vector<std::vector<Number>>& values) {
  bool more_alike = false;
  for (NodeId node = 0; any() && node < appearances_.size(); ++node) {
    Appearances& own = appearances_[node];
    for (const Number value : values[fields_.order.of_node[node]]) {
      if (!own.listed.has(value)) {
        own.listed.add(value);
        more_alike = true;
        own.all[first_alike(node, value)].push_back(value);
      }
    }
  }
  bool changed = more_alike;
  for (Looker& looker : lookers_) {
    const Set fresh = looker.to_view.image(states, Set::everything(events_.forest)) - looker.known;
    const bool anew = more_alike && fields_.reference.machine().role(looker.node).reads_others;
    const std::size_t first = anew ? 0 : looker.lessons.size();
    fresh.for_each([&](std::span<const Number> view) { learn(looker, view); });
    looker.known |= fresh;
    changed |= !fresh.empty();
    std::vector<std::pair<Event*, std::vector<Set>>> gains;
    std::map<Event*, std::size_t> places;
    for (const auto& [view, found] : std::span(looker.lessons).subspan(first)) {
      for (const Set with = found.empty() ? Set() : states_with(looker.node, view); Event* event : found) {
        const auto [place, added] = places.try_emplace(event, gains.size());
        (added ? gains.emplace_back(event, std::vector<Set>()) : gains[place->second]).second.push_back(with);
      }
    }
    for (auto& [event, sets] : gains) {
      event->views |= Set::union_of(std::move(sets));
    }
  }
  return changed;
}

}  // namespace riffle::verify::symbolic
