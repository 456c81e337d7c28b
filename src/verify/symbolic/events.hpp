// Learns the events from the interpreter, while the states are being found.
//
// When a node gets a new local state, or a channel a new message, the interpreter runs on each new pair of the two.
// Some pairs never meet in a state. Their events do no harm, for they are never enabled, and whatever they would do,
// an error included, counts only where they are.
#pragma once

#include <deque>
#include <memory>
#include <unordered_map>
#include <vector>

#include "diagram/relation.hpp"
#include "verify/symbolic/field_maps.hpp"

namespace riffle::verify::symbolic {

class Events {
 public:
  Events(FieldMaps& fields, diagram::Forest& forest);

  FieldMaps& fields;
  diagram::Forest& forest;
  std::deque<Event> all;

  // Without points.
  [[nodiscard]] const system::Action& action(std::uint32_t number) const { return actions_[number].key; }
  [[nodiscard]] std::uint32_t action_count() const { return actions_.size(); }
  std::uint32_t action_of(const system::Event& cause, const eval::Outcome& outcome);
  [[nodiscard]] const std::vector<lang::PointId>& points(std::uint32_t number) const { return points_[number].key; }

  // The events whose turn is `always`, which learns more as it meets new values that pass the test.
  using ValueTest = std::function<bool(Level, Number)>;
  std::shared_ptr<diagram::Relation> new_relation(ValueTest admits);
  // Returns whether one of these values, by level, was new.
  bool admit_all(const std::vector<std::vector<Number>>& values);

  // For a node that looks around: learns its steps in these surroundings. Returns their events, which hold for no view
  // until they are given one.
  std::vector<Event*> learn_in_view(NodeId node, Number value, const eval::Snapshot& around,
                                    std::span<const std::pair<ChannelId, eval::Value>> messages);

 private:
  struct OfNode {
    std::vector<std::pair<ChannelId, eval::Value>> messages;
    std::vector<Event*> discards;
    std::vector<Event*> crashes;
    std::size_t events = 0;
  };

  struct Lesson {
    Number value = 0;
    const eval::Snapshot& around;
    std::vector<Event*>* in_view = nullptr;
  };

  void add_environment();
  void add_round();
  Event& add(Event event, std::span<const eval::Parcel> sends = {});
  void admit(Level level, Number value);
  void learn_own(NodeId node, const Lesson& lesson);
  void learn(const system::Event& cause, const Lesson& lesson);
  void learn(Event pattern, const eval::Outcome& outcome, const Lesson& lesson);

  const system::ReferenceSystem& reference_;
  const system::Environment& environment_;
  storage::Interner<system::Action> actions_;
  storage::Interner<std::vector<lang::PointId>> points_;
  std::vector<OfNode> nodes_;
  std::unordered_map<std::vector<std::uint64_t>, Event*, boost::hash<std::vector<std::uint64_t>>> known_;
  std::vector<std::uint64_t> key_;
  std::shared_ptr<diagram::Relation> relation_;
};

}  // namespace riffle::verify::symbolic
