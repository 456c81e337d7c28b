// Which field of a state stands at which level of the diagrams. Their size depends on little else.
#pragma once

#include <set>
#include <span>
#include <vector>

#include "diagram/forest.hpp"
#include "system/fields.hpp"

namespace riffle::verify::symbolic {

using diagram::Level;
using diagram::Number;
using eval::NodeId;
using system::ChannelId;

inline constexpr Level no_level = ~Level{0};

// The budgets, every node, and the channels that are in use. Any other channel is taken to stay empty.
struct LevelOrder {
  struct Place {
    NodeId node = eval::nobody;
    ChannelId channel = system::no_channel;
    friend bool operator==(const Place&, const Place&) = default;
  };
  static constexpr Level of_budgets = 0;

  std::vector<Place> places;  // by level
  std::vector<Level> of_node;
  std::vector<Level> of_channel;

  [[nodiscard]] Level size() const { return static_cast<Level>(places.size()); }
};

// The channels that the starts and some random runs send on. It is a guess: the engine adds any that it misses.
std::set<ChannelId> sample_channels(const system::ReferenceSystem& reference,
                                    std::span<const std::vector<bool>> initiator_sets);

// A few orders that are worth trying, the likeliest first.
std::vector<LevelOrder> level_orders(const system::ReferenceSystem& reference, const std::set<ChannelId>& channels);

}  // namespace riffle::verify::symbolic
