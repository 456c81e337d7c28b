#include "certificate/diagrams/local_steps.hpp"

#include <algorithm>

#include "certificate/outline.hpp"

namespace riffle::certificate {

using eval::NodeId;
using eval::Trigger;
using system::ChannelId;
using system::no_channel;

LocalSteps::LocalSteps(const system::ReferenceSystem& reference, const StoredDiagram& diagram)
    : reference_(reference), diagram_(diagram), known_(diagram.levels.size()) {
  for (const StoredDiagram::Level& level : diagram.levels) {
    levels_[level.field] = values.size();
    values.emplace_back(level.entries.size());
  }
}

std::optional<std::uint32_t> LocalSteps::level_of(std::uint32_t field) const {
  return levels_.contains(field) ? std::optional(levels_.at(field)) : std::nullopt;
}

ChannelId LocalSteps::channel_at(std::uint32_t level) const {
  const std::uint32_t field = diagram_.levels[level].field;
  return field < reference_.size() ? no_channel : ChannelId{field - reference_.size()};
}

template <class Field>
LocalSteps::Entry LocalSteps::enter(std::uint32_t level, const Field& field) {
  const auto listed = diagram_.levels[level].entries.find(spell(field));
  if (listed == diagram_.levels[level].entries.end()) {
    return StoredDiagram::unlisted;
  }
  if (Value& value = values[level][listed->second]; !value.node && !value.queue) {
    std::get<std::optional<Field>&>(std::tie(value.node, value.queue)) = field;
    known_[level].push_back(listed->second);
    grown_ = true;
  }
  return listed->second;
}

std::optional<std::vector<LocalSteps::Entry>> LocalSteps::enter(const system::State& state) {
  std::vector<Entry> entries;
  for (std::uint32_t level = 0; level < values.size(); ++level) {
    const ChannelId channel = channel_at(level);
    entries.push_back(channel == no_channel ? enter(level, state.nodes[diagram_.levels[level].field])
                                            : enter(level, state.channels[channel]));
  }
  for (ChannelId id = 0; id < state.channels.size(); ++id) {
    if (!state.channels[id].empty() && !level_of(reference_.size() + id)) {
      return {};
    }
  }
  return !std::ranges::contains(entries, StoredDiagram::unlisted) ? std::optional(entries) : std::nullopt;
}

void LocalSteps::run(NodeId node, Entry from, ChannelId channel, const Trigger& trigger) {
  const std::uint32_t level = levels_.at(node);
  Value& own = values[level][from];
  std::vector<eval::Outcome> outcomes;
  reference_.machine().step(node, own.node->local, trigger, {}, outcomes);
  for (const eval::Outcome& outcome : outcomes) {
    Sends sends;
    bool listed = !outcome.failure;
    for (const eval::Parcel& parcel : outcome.sends) {
      sends.emplace_back(reference_.channel_of(parcel), parcel.message);
      listed = listed && level_of(reference_.size() + sends.back().first);
    }
    const auto [kind, fresh] = kinds.try_emplace({node, channel, trigger.message, listed ? sends : Sends()});
    kind->second[level][from].push_back(listed ? enter(level, reference_.after(*own.node, outcome, {}))
                                               : StoredDiagram::unlisted);
    grown_ |= fresh;
    if (channel != no_channel) {
      own.takes.emplace(channel, trigger.message);
    }
    own.acts |= channel == no_channel;
    own.urgent |= trigger.kind == Trigger::Kind::unprompted && !outcome.lazy;
  }
}

// The node at this level on its own, or the channel's receiver on each of its messages.
void LocalSteps::run_nodes(std::uint32_t level) {
  const ChannelId channel = channel_at(level);
  const NodeId node = channel == no_channel ? NodeId{diagram_.levels[level].field} : reference_.channels()[channel].to;
  std::set<eval::Value> messages;
  for (const Entry entry : known_[level]) {
    for (const system::Transit& transit : values[level][entry].queue.value_or(system::Queue())) {
      messages.insert(transit.message);
    }
  }
  for (const Entry from : std::vector(known_[levels_.at(node)])) {
    if (channel == no_channel && asked_.insert({from, node, channel, {}}).second) {
      run(node, from, channel, {Trigger::Kind::unprompted});
      run(node, from, channel, {Trigger::Kind::timeout});
    }
    for (const eval::Value message : messages) {
      if (asked_.insert({from, node, channel, message}).second) {
        run(node, from, channel, {Trigger::Kind::receive, reference_.channels()[channel].from, message});
      }
    }
  }
}

void LocalSteps::fill(Table& table, std::uint32_t level, const Key& key) {
  const auto& [node, taken_from, message, sends] = key;
  const ChannelId channel = channel_at(level);
  const system::Order order = reference_.channels()[channel].order;
  while (table.size() < known_[level].size()) {
    const Entry from = known_[level][table.size()];
    std::vector<Entry>& targets = table[from];
    const system::Queue& before = *values[level][from].queue;
    for (std::size_t position = 0; position < (channel == taken_from ? before.size() : 1); ++position) {
      system::Queue after = before;
      if (channel == taken_from && (before[position].message != message || !may_come_next(before, position, order))) {
        continue;
      }
      if (channel == taken_from) {
        deliver(after, position, order);
      }
      for (const auto& [to, sent] : sends) {
        if (to == channel) {
          push(after, sent, order);
        }
      }
      targets.push_back(enter(level, after));
    }
  }
}

bool LocalSteps::close(const Guard& guard) {
  while (std::exchange(grown_, false)) {
    for (std::uint32_t level = 0; level < values.size(); ++level) {
      guard(0);
      run_nodes(level);
      for (const Entry from : channel_at(level) == no_channel ? std::vector<Entry>() : known_[level]) {
        system::Queue aged = *values[level][from].queue;
        age(aged, reference_.environment().delay);
        tick[level][from] = {enter(level, aged)};
      }
    }
    for (auto& [key, kind] : kinds) {
      guard(0);
      Sends touched = std::get<Sends>(key);
      touched.emplace_back(std::get<ChannelId>(key), eval::Value());
      for (const auto& [channel, message] : touched) {
        if (channel != no_channel) {
          const std::uint32_t level = levels_.at(reference_.size() + channel);
          fill(kind[level], level, key);
        }
      }
    }
  }
  return std::ranges::equal(known_, values, {}, &std::vector<Entry>::size, &std::vector<Value>::size);
}

}  // namespace riffle::certificate
