// The steps of nodes that read their inbox or other nodes.
//
// Such a step is not independent from level to level, so it is learnt for each view that the node has in some state:
// its local state, its channels, and the visible part of the others. That pays where views are far fewer than states.
#pragma once

#include <map>
#include <vector>

#include "verify/symbolic/events.hpp"

namespace riffle::verify::symbolic {

class Views {
 public:
  explicit Views(Events& events);

  [[nodiscard]] bool any() const { return !lookers_.empty(); }

  // Learns the views in these states, which have these values. Returns whether an event may apply in more states now.
  bool learn(const Set& states, const std::vector<std::vector<Number>>& values);

 private:
  // A view is a tuple with one value for all that look alike, and 0 at the levels that the node cannot see.
  struct Looker {
    NodeId node = 0;
    diagram::Relation to_view;
    Set known;
    std::vector<std::pair<std::vector<Number>, std::vector<Event*>>> lessons;
  };

  struct Appearances {
    std::map<eval::Value, Number> first;        // local state with this visible part
    std::map<Number, std::vector<Number>> all;  // by that one
    diagram::Marks listed;
  };

  enum class Sight : std::uint8_t { nothing, appearance, everything };

  [[nodiscard]] Sight sight(NodeId node, Level level) const;
  Number first_alike(NodeId node, Number value);
  void learn(Looker& looker, std::span<const Number> view);
  Set states_with(NodeId node, std::span<const Number> view);

  Events& events_;
  FieldMaps& fields_;
  std::deque<Looker> lookers_;
  std::vector<Appearances> appearances_;
  std::size_t count_ = 0;
};

}  // namespace riffle::verify::symbolic
