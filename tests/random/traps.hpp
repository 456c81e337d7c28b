// Small models on which a reduction would go wrong but for one of its conditions. Random models seldom have these
// shapes.
#pragma once

#include <string>
#include <vector>

#include "random_model.hpp"

namespace riffle::testing {

inline std::vector<RandomModel> traps() {
  // Node 0 tells node 1, which may look before that.
  const auto race = [](const std::string& guard) {
    return R"(message m
      process Node {
        var told = false; var heard = false; var looked = false; var early = false
        action tell when id == 0 and not told { told = true; send m to others }
        on m { heard = true }
        lazy action look when id == 1 and not looked)" +
           guard + R"( { looked = true; early = not heard }
      })";
  };
  const std::string never_early = "at_end late: all(p in nodes: not p.early)\n";
  // Each node moves once, and may then spin.
  const std::string movers = R"(message m
    param spins: bool = false
    process Node {
      var moved = false
      action move when initiator and not moved { moved = true; send m to self }
      action spin when spins and id == 1 {}
      on m {}
    })";
  // Each node keeps a message of its own going round.
  const std::string jugglers = R"(message m
    process Node {
      var waiting = false
      action toss when not waiting { waiting = true; send m to self }
      on m { waiting = false }
    })";
  const auto check = [](const std::string& settings = "") {
    const char* initiators = !settings.contains("initiators") ? "initiators all; " : "";
    return std::string("\ncheck trap { topology path(2); ids index; ") + initiators + settings + " }";
  };
  return {
      {race(""), never_early + check("timing instant")},
      {race(""), never_early + check("throttle look 0")},
      {race(" and empty(inbox(m))"), never_early + check()},
      {movers, "at_end fault: any(p in nodes: p.crashed)" + check("network crashes=1")},
      {movers, "step ordered: all(p in nodes, q in nodes where p.id < q.id: p.moved or not q.moved')" + check()},
      {movers, "bound first: messages until (any(p in nodes: p.id == 1 and p.moved)) >= 2" + check()},
      {movers, "bound some: messages >= 1" + check("set spins=true")},
      {movers, "invariant sparse: size(in_flight) <= 1" + check()},
      {movers, "reachable least: any(p in nodes: p.id == 0 and p.moved)" + check("initiators one")},
      {movers, "invariant ordered: all(p in nodes, q in nodes where p.id < q.id: p.moved or not q.moved)" + check()},
      {movers, "invariant still: all(p in nodes: p.id == 1 or not p.moved)" + check("set spins=true")},
      {R"(message first
        message second
        process Node {
          var early = false; var heard = false
          run { if id == 1 { send first to others; yield; send second to others } }
          on first { heard = true }
          on second { early = not heard }
        })",
       never_early + check("network unordered")},
      {R"(message m
        process Node {
          var told = false; var heard = false; var looked = false; var early = false
          action tell when id == 2 and not told { told = true; send m to neighbours }
          on m when not heard { heard = true; if id == 1 { send m to neighbours } }
          action look when id == 0 and not looked { looked = true; early = not heard }
        })",
       "at_end first: any(p in nodes: p.early)\ncheck trap { topology path(3); ids index }"},
      {jugglers, "recoverable both: all(p in nodes: p.waiting)" + check()},
      {jugglers, "invariant both: can(all(p in nodes: p.waiting))" + check()},
      {R"(message m
        process Node {
          var moved = false
          run { if id == 0 { send m to self } }
          on m {}
          action move when id == 1 and not moved { moved = true }
        })",
       "invariant still: all(p in nodes: not p.moved)" + check("network persistent")},
      {"process Node { var log = [0]\n var k = 0\n action grow when k < 20 { k += 1; log += log } }",
       "terminates" + check()},
      {"process Node { var leads = initiator }",
       "at_end led: count(p in nodes: p.leads) == 1" + check("initiators one; network restarts=1")},
      {"process Node { var unseen = 0\n run { yield; unseen = 1 / unseen } }", "terminates" + check()},
      {"process Node { var unseen = 0\n run { yield; if unseen == 0 { unseen = 1 } } }", "terminates" + check()},
  };
}

}  // namespace riffle::testing
