#include "verify/symbolic/turns.hpp"

#include <algorithm>
#include <map>

namespace riffle::verify::symbolic {
namespace {

using system::EventKind;

bool is_delivery(const Event& event) { return event.is_step() && event.cause.channel != system::no_channel; }

// Those that ReferenceSystem::steps() lists before it thinks of time. One that is not `quiet` yet has a delivery
// beside.
bool is_ordinary(const Event& event) {
  return event.is_step() && (event.turn == Turn::always || event.turn == Turn::quiet);
}

}  // namespace

Turns::Turns(Events& events, Set states) : events_(&events) {
  const system::Environment& environment = events.fields.reference.environment();
  auto& [always, quiet, idle, unhurried, tick] = states_;
  always = std::move(states);
  if (environment.instant) {
    quiet = always - ready(always, is_delivery);
  }
  if (environment.clocked) {
    const auto is_pressing = [](const Event& event) {
      return is_delivery(event) || (event.is_step() && event.cause.kind == EventKind::unprompted && !event.lazy);
    };
    tick = ready(always - ready(always, is_pressing, Throttled::either, environment.delay),
                 [](const Event& event) { return is_ordinary(event) || event.fate == Event::Fate::waits; });
  }
  if (environment.perfect_timeouts) {
    idle = always - ready(always, is_ordinary) - tick;
  }
  if (const Set changes = round_changes(); !changes.empty()) {
    unhurried =
        (always & changes) - ready(always, [](const Event& event) { return is_ordinary(event) && !event.lazy; }) - tick;
  }
}

Set Turns::round_changes() const {
  const auto round = std::ranges::find(events_->all, Turn::unhurried, &Event::turn);
  std::vector<Set> changes;
  for (LocalMap* map : round == events_->all.end() ? std::vector<LocalMap*>() : round->maps) {
    std::vector<Number> values = events_->fields.admitted(map->level());
    std::erase_if(values, [&](Number value) { return (*map)(value)[0] == value; });
    changes.push_back(Set::where(events_->forest, map->level(), std::move(values)));
  }
  return Set::union_of(std::move(changes));
}

Set Turns::receivable(const system::Event& cause, int age) const {
  const FieldMaps& fields = events_->fields;
  const Level level = fields.order.of_channel[cause.channel];
  std::vector<Number> values;
  for (const Number value : fields.admitted(level)) {
    const system::Queue& queue = fields.queue(cause.channel, value);
    for (std::size_t position = 0; position < queue.size(); ++position) {
      if (queue[position].age >= age &&
          concerns(cause, queue, position, fields.reference.channels()[cause.channel].order)) {
        values.push_back(value);
      }
    }
  }
  events_->forest.charge(fields.admitted(level).size());
  return Set::where(events_->forest, level, std::move(values));
}

Set Turns::backed_up(const Event& event) const {
  const FieldMaps& fields = events_->fields;
  std::vector<Set> full;
  for (Level level = 0; event.backlog && level < fields.order.size(); ++level) {
    const ChannelId id = fields.order.places[level].channel;
    const auto touches = [&](const system::Channel& channel) {
      return channel.from == event.cause.node || channel.to == event.cause.node;
    };
    if (id != system::no_channel && touches(fields.reference.channels()[id])) {
      std::vector<Number> values = fields.admitted(level);
      std::erase_if(values, [&](Number value) { return fields.queue(id, value).size() <= *event.backlog; });
      full.push_back(Set::where(events_->forest, level, std::move(values)));
    }
  }
  return Set::union_of(std::move(full));
}

// Whatever their turn. The events of one node and channel make one small guard, and one pass over the diagram tries
// all guards, each at its own top level.
Set Turns::ready(const Set& states, const EventTest& chosen, Throttled throttled, int age) const {
  if (states.empty()) {
    return {};
  }
  diagram::Forest& forest = events_->forest;
  std::map<std::pair<NodeId, ChannelId>, std::vector<Set>> guards;
  for (const Event& event : events_->all) {
    if (!chosen(event) || (throttled == Throttled::yes && !event.backlog)) {
      continue;
    }
    Set guard = event.views;
    if (event.own != nullptr) {
      std::vector<Number> values(event.sources.size());
      std::ranges::transform(event.sources, values.begin(), &Event::Source::value);
      guard &= Set::where(forest, event.own->level(), std::move(values));
    }
    if (event.cause.channel != system::no_channel) {
      guard &= receivable(event.cause, age);
    }
    if (throttled != Throttled::either) {
      guard = throttled == Throttled::yes ? guard & backed_up(event) : guard - backed_up(event);
    }
    guards[{event.cause.node, event.cause.channel}].push_back(std::move(guard));
  }
  diagram::Relation tests(forest);
  for (auto& [place, own] : guards) {
    const Set guard = Set::union_of(std::move(own));
    if (guard.is_everything() || guards.size() == 1) {
      return states & guard;
    }
    tests.add({}, guard);
  }
  return tests.image(states, Set::everything(forest));
}

Set Turns::enabling(const EventTest& chosen, Throttled throttled) const {
  Set found;
  for (const Turn turn : turns) {
    found |= ready((*this)[turn], [&](const Event& event) { return event.turn == turn && chosen(event); }, throttled);
  }
  return found;
}

}  // namespace riffle::verify::symbolic
