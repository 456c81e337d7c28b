// An event stands for all steps that take the same message, send the same ones and have the same action. It changes
// each of its levels independently of the others, so a small table for each level says all about it.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "diagram/local_map.hpp"
#include "diagram/set.hpp"
#include "eval/on_sets/set_evaluator.hpp"
#include "system/action.hpp"
#include "verify/symbolic/level_order.hpp"

namespace riffle::verify::symbolic {

using diagram::LocalMap;
using diagram::Set;
using eval::NoSymbolicForm;

// What the rest of the system must be like.
enum class Turn : std::uint8_t {
  always,
  quiet,      // no message can be received
  idle,       // there is no other step
  unhurried,  // all steps are lazy
  tick,
};
inline constexpr std::array turns{Turn::always, Turn::quiet, Turn::idle, Turn::unhurried, Turn::tick};

struct Event {
  enum class Fate : std::uint8_t {
    arrives,
    fails,
    waits,     // a lazy action, for its node's rest to end. This is no step.
    unplaced,  // it sends on a channel that has no level
  };

  // A local state from which the node can take part, and the points that it then passes.
  struct Source {
    Number value = 0;
    std::uint32_t points = 0;  // see Events::points()
  };

  system::Event cause;       // without a position
  std::uint32_t action = 0;  // see Events::action()
  Turn turn = Turn::always;
  Fate fate = Fate::arrives;
  bool lazy = false;
  std::optional<std::size_t> backlog;  // of its throttle
  std::vector<ChannelId> unplaced;

  std::vector<LocalMap*> maps;  // by level
  LocalMap* own = nullptr;      // that of its node
  std::vector<Source> sources;
  Set views;  // where the node sees what it needs to; everything, unless it looks around

  bool taken = true;  // from some reachable state, as far as is known

  [[nodiscard]] bool is_step() const { return fate != Fate::waits && !cause.is_fault(); }
};

}  // namespace riffle::verify::symbolic
