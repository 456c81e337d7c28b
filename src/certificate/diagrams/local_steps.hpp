// What each entry of a diagram stands for, and the steps between entries.
//
// Beginning with the starts, the interpreter runs on each local state and each message that it has itself made and that
// the diagram lists. So no text of the file is ever taken for a value.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include "certificate/diagrams/stored_diagram.hpp"
#include "system/reference_system.hpp"

namespace riffle::certificate {

class LocalSteps {
 public:
  using Entry = StoredDiagram::Entry;
  // For each entry, what it can become. A run-time error, or a value that the diagram lacks, is `unlisted`.
  using Table = std::map<Entry, std::vector<Entry>>;
  // Steps that change each of these levels by its table, and no other.
  using Kind = std::map<std::uint32_t, Table>;

  struct Value {
    std::optional<system::NodeState> node;  // at a node's level
    std::optional<system::Queue> queue;     // at a channel's
    std::set<std::pair<system::ChannelId, eval::Value>> takes;
    bool acts = false;    // it has a step of its own,
    bool urgent = false;  // and one that no tick may come before
  };

  LocalSteps(const system::ReferenceSystem& reference, const StoredDiagram& diagram);

  // The state's entries, by level, which are known from now on. Nothing if the diagram lacks one.
  std::optional<std::vector<Entry>> enter(const system::State& state);
  // Finds all that the entered states lead to. Returns whether that includes every entry.
  bool close(const Guard& guard);

  [[nodiscard]] std::optional<std::uint32_t> level_of(std::uint32_t field) const;
  [[nodiscard]] system::ChannelId channel_at(std::uint32_t level) const;  // no_channel at a node's

  std::vector<std::vector<Value>> values;  // by level and entry
  // By the node, the channel and message taken, and the channels and messages sent.
  using Sends = std::vector<std::pair<system::ChannelId, eval::Value>>;
  using Key = std::tuple<eval::NodeId, system::ChannelId, eval::Value, Sends>;
  std::map<Key, Kind> kinds;
  Kind tick;

 private:
  template <class Field>
  Entry enter(std::uint32_t level, const Field& field);
  void run(eval::NodeId node, Entry from, system::ChannelId channel, const eval::Trigger& trigger);
  void run_nodes(std::uint32_t level);
  void fill(Table& table, std::uint32_t level, const Key& key);

  const system::ReferenceSystem& reference_;
  const StoredDiagram& diagram_;
  std::map<std::uint32_t, std::uint32_t> levels_;  // by field
  std::vector<std::vector<Entry>> known_;          // by level
  std::set<std::tuple<Entry, eval::NodeId, system::ChannelId, eval::Value>> asked_;
  bool grown_ = false;
};

}  // namespace riffle::certificate
