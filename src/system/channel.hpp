// The content of one channel, and what each order of delivery lets happen to it.
#pragma once

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <compare>

#include "eval/instance.hpp"
#include "eval/value.hpp"
#include "storage/id.hpp"
#include "system/environment.hpp"

namespace riffle::system {

using ChannelId = storage::Id<struct ChannelIdTag>;
inline constexpr ChannelId no_channel = ~std::uint32_t{0};

struct Channel {
  eval::NodeId from = eval::nobody;  // nobody for a node's anonymous messages
  eval::NodeId to = eval::nobody;
  Order order = Order::fifo;
};

struct Transit {
  eval::Value message;
  int age = 0;
  friend auto operator<=>(const Transit&, const Transit&) = default;
};

// Oldest first on a FIFO channel. Otherwise sorted, so that equal bags are equal. Most are short, and the
// plain interpreter copies all of them for each step.
using Queue = boost::container::small_vector<Transit, 2>;

inline void push(Queue& queue, eval::Value message, Order order) {
  const Transit transit{message, 0};
  const auto place = order == Order::fifo ? queue.end() : std::ranges::lower_bound(queue, transit);
  if (consumes(order) || place == queue.end() || *place != transit) {
    queue.insert(place, transit);
  }
}

// Of a run of equal messages only the first counts: taking any of them has the same effect.
inline bool is_distinct(const Queue& queue, std::size_t position) {
  return position == 0 || queue[position] != queue[position - 1];
}

inline bool may_come_next(const Queue& queue, std::size_t position, Order order) {
  return order == Order::fifo ? position == 0 : is_distinct(queue, position);
}

inline void lose(Queue& queue, std::size_t position) {
  queue.erase(queue.begin() + static_cast<std::ptrdiff_t>(position));
}

inline void duplicate(Queue& queue, std::size_t position) {
  queue.insert(queue.begin() + static_cast<std::ptrdiff_t>(position), Transit(queue[position]));
}

inline void deliver(Queue& queue, std::size_t position, Order order) {
  if (consumes(order)) {
    lose(queue, position);
  }
}

inline void age(Queue& queue, int delay) {
  for (Transit& transit : queue) {
    transit.age = std::min(transit.age + 1, delay);
  }
}

}  // namespace riffle::system
