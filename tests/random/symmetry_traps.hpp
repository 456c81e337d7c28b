// Small models whose nodes look alike, but for one thing.
#pragma once

#include <string>
#include <vector>

#include "random_model.hpp"

namespace riffle::testing {

inline std::vector<RandomModel> symmetry_traps() {
  const auto movers = [](const std::string& guard = "true", const std::string& more = "") {
    return "message m\nprocess Node { var moved = false; var got = false\n action move when not moved and " + guard +
           " { moved = true" + more + " }\n on m { got = true }\n const second = id == 1 }";
  };
  // A head answers the first of two others that moves.
  const auto head = [](const std::string& members) {
    return "message go\nmessage m\nprocess Head[1] { var k = 0\n" + members + R"( }
      process Rest[2] {
        var moved = false; var got = false
        action move when not moved { moved = true; send go to Head }
        on m { got = true }
      })";
  };
  const auto on = [](const std::string& settings) { return "\ncheck trap { ids index; " + settings + " }"; };
  const std::string pair = on("topology path(2)");
  const std::string one = "count(q in nodes: q.moved) == 1";
  const std::string some = "reachable r: any(p in nodes: p.moved)";
  const auto either_is_told = [](const std::string& when) {
    const std::string told = when + " and count(q in Rest: q.moved) == 1 and any(q in Rest: q.got and ";
    return "reachable mover: " + told + "q.moved)\nreachable other: " + told + "not q.moved)";
  };
  return {
      {movers("id == 1"), some + pair},
      {movers("second"), some + pair},
      {movers("self in initiators"), some + on("topology path(2); initiators 1")},
      {movers("any(q in neighbours: weight(q) == 2)"),
       "reachable r: count(p in nodes: p.moved) == 2" + on("topology edges(0-1:1, 1-2:2)")},
      {movers(), "constraint c: all(p in nodes: p.id == 1 or not p.moved)\n" + some + pair},
      {movers(),
       "reachable a: [p.moved for p in nodes] == [true, false]\n"
       "reachable b: [p.moved for p in nodes] == [false, true]" +
           pair},
      {movers(), "reachable r: for p in nodes: p.moved and " + one + pair},
      {movers(), "reachable r: all(p in nodes: can(p.moved and " + one + "))" + pair},
      {movers("true", "; send m to successor"),
       "invariant i: all(p in nodes: p.got implies p.predecessor.moved)" + on("topology ring(3)")},
      {"process Node { var on = false\n action flip { on = not on } }",
       "ltl f: always eventually count(p in nodes: p.on) != 1\nltl g: eventually false" + pair},
      {"needs agents\nprocess Agent { var home = route[0]; var k = 0\n action move when k < 2 { k += 1 } }",
       "invariant i: all(p in nodes: p.home == p.route[0] and p.k < 3)\ncheck trap { routes 2 on 2x2 length 2 open }"},
      {head("on go when k == 0 { for q in Rest { k += 1; send m to q } }"),
       either_is_told("the(Head).k == 1") + on("network crashes=1")},
      {head("var pick: node? = none\n proc note(q: node) { pick = q }\n"
            "on go when k == 0 { k = 1; for q in Rest { note(q) }; send m to pick }"),
       either_is_told("true") + on("")},
      {head("run { receive go from r; yield; send m to r }"), either_is_told("true") + on("")},
      {head("durable var old: node? = none; var pick: node? = none\n on go { k = 1 }\n"
            "run { for q in Rest { pick = q }; if old == none { old = pick } }"),
       "invariant i: the(Head).old == the(Head).pick" + on("network restarts=1")},
      {"process Head[2] { var peer in Rest; var fired = false\n action fire when not fired { fired = true } }\n"
       "process Rest[2] { var bit in {0, 1} }",
       "fun first(b: int) = any(p in Head, q in Head: p.fired and not q.fired and p.peer.bit == b and q.peer.bit != "
       "b)\n"
       "reachable a: first(0)\nreachable b: first(1)" +
           on("")},
  };
}

}  // namespace riffle::testing
