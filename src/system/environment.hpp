// What a check assumes of the world around the nodes: the network, its faults, and time.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "lang/program.hpp"

namespace riffle::system {

enum class Order : std::uint8_t { fifo, unordered, persistent };

enum Fault : std::uint8_t { loss, duplication, crash_stop, crash_restart };
using Budgets = std::array<int, 4>;  // how often each Fault may still happen
inline constexpr int unlimited = -1;

struct Throttle {
  lang::EventName action = 0;
  std::size_t backlog = 0;
};

struct Environment {
  Order order = Order::fifo;
  Budgets budgets{};
  bool instant = false;
  bool clocked = false;  // there are ticks
  int delay = 0;
  int gap = 0;
  std::vector<Throttle> throttles;

  [[nodiscard]] bool faulty() const { return budgets != Budgets{}; }
  [[nodiscard]] bool crashes() const { return budgets[crash_stop] != 0 || budgets[crash_restart] != 0; }
};

// From the model's default network and the `network`, `timing` and `throttle` settings, of which later ones win.
// Other settings are passed over. Throws lang::Error.
Environment make_environment(const lang::Program& program, const std::vector<lang::Setting>& settings);

// The environment in which time bounds are measured. It is unchanged if it has a clock already.
Environment with_clock(Environment environment);

// As `network` and `timing` would be written.
std::string describe_network(const Environment& environment);
std::string describe_timing(const Environment& environment);

}  // namespace riffle::system
