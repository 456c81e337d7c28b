// Small models with a delivery that could be taken at once, but for one thing.
#pragma once

#include <string>
#include <vector>

#include "random_model.hpp"

namespace riffle::testing {

inline std::vector<RandomModel> confluence_traps() {
  const std::string declarations = "message m\nmessage k\nmessage u\n";
  const std::string variables = "var got = false; var moved = false; var early = false; var z = 0\n";
  // Node 0 begins with a message to itself.
  const auto node = [&](const std::string& members) {
    return declarations + "process Node {\n" + variables + "run { if id == 0 { send m to self } }\n" + members + "\n}";
  };
  const auto roles = [&](const std::string& first, const std::string& second) {
    return declarations + "process A[1] {\n" + first + "\n}\nprocess B[1] {\n" + variables + second + "\n}";
  };
  const auto on = [](const std::string& settings = "") {
    return "\ncheck trap { topology path(2); ids index; " + settings + " }";
  };
  const std::string takes = "on m { got = true }\n";
  const std::string move = "action move when not moved { moved = true }\n";
  const std::string idle = "on m { }\n" + move;
  const std::string late = "at_end late: all(p in nodes: p.id == 1 or not p.early)";
  const std::string all_move = "reachable r: all(p in nodes: p.moved)";
  const std::string b_moves = "reachable r: the(B).moved";
  const std::string has_it = "at_end e: any(p in nodes: p.got)";
  std::vector<RandomModel> traps{
      {"message v\nmessage w\n" + node("on m { send k to self }\n on k { send u to self }\n on u { send v to self }\n"
                                       "on v { send w to self }\n on w { send m to self }\n lazy " +
                                       move),
       "terminates\ninvariant i: not any(p in nodes: p.moved)" + on("timing instant")},
      {node("on m { send k to self }\n on k { send m to self }\n lazy " + move), all_move + on("timing instant")},
      {node("on m { send k to others }\n action other when z == 0 { z = 1 }\n" + move),
       "reachable r: any(p in nodes: p.id == 1 and p.moved)" + on("throttle move 0")},
      {node(idle), all_move + on("throttle move 0")},
      {roles("run { send m to self }\n on m { send k to B }",
             "action move when empty(inbox(k)) { moved = true }\n action other when z == 0 { z = 1 }"),
       b_moves + on()},
      {roles("run { send k to B }",
             "on k { }\n"
             "action move when not empty(inbox(k)) { moved = true }\n"
             "action other when z == 0 { z = 1 }"),
       b_moves + on()},
      {roles("visible var got = false\n run { send m to self }\n" + takes,
             "action move when not the(A).got { moved = true }\n action other when z == 0 { z = 1 }"),
       b_moves + on()},
      {node(takes + move), has_it + on("network loss")},
      {roles("run { send m to B }", takes + move), "at_end e: the(A).crashed or the(B).got" + on("network crashes=1")},
      {node("on m { send k to self }\n on k { got = true }\n lazy action count when z < 3 { z += 1 }"),
       "reachable r: any(p in nodes: p.id == 0 and p.z == 3 and not p.got)" + on("timing delay=1,gap=1")},
      {roles("var moved = false\n run { send m to self }\n on m { send k to B }\n"
             "action move when not moved { moved = true; send u to B }",
             "on k { got = true }\n on u { early = not got }"),
       "reachable r: the(B).early" + on()},
      {node("on m { if z == 0 { z = 1 } else { got = true } }\n" + move),
       "reachable r: any(p in nodes: p.got)" + on("network persistent")},
      {node(idle + "timeout fire when not got { got = true }"),
       "invariant i: all(p in nodes: not p.got)" + on("network persistent; timeouts perfect")},
      {node(idle), "terminates" + on("network persistent")},
      {node("on m { }\n action move when id == 1 and not moved { moved = true; send k to self }\n"
            "on k { send k to self }\n timeout fire when not got { got = true }"),
       "recoverable c: any(p in nodes: p.got)" + on("network loss=1; timeouts perfect")},
      {node(idle), "reachable r: any(p in nodes: can(did(p, m)))" + on()},
      {node(takes + move), "reachable r: all(p in nodes: can(not p.got))" + on()},
      {node("on m { }\n on k { got = true }\n action move when not moved { moved = true; send k to self }"),
       "stop s: any(p in nodes: p.moved)\ninvariant i: count(p in nodes: p.moved) < 2" + on()},
      {node(takes + move), "constraint c: all(p in nodes: not p.got)\n" + has_it + on()},
      {node(takes + "action a when not got and not moved { moved = true }\n"
                    "action b when got and not moved { moved = true }"),
       "reachable r: any(p in nodes: p.id == 0 and can(did(p, a)))" + on()},
      {node("on m { z = 1 }\n action move when id == 0 and not moved { moved = true; early = 1 / z == 0 }"),
       late + on()},
      {node(takes + "action count when z < 2 { z += 1; early = z == 2 and not got }"), late + on()},
      {node(takes + move + "timeout look when z == 0 { z = 1; early = not got }"), late + on()},
      {node("on m { if moved { z = 0 } }\n" + move), all_move + on()},
      {roles("run { send m to self; send k to self }\n" + variables + takes +
                 "on k { z = 1 }\n on u { early = not got and z < 2 }",
             "action move when not moved { moved = true; send u to A }"),
       late + on()},
      {node(idle), "step s: any(p in nodes: p.moved' != p.moved)" + on()},
      {node(idle), "step s: all(p in nodes: p.moved' == p.moved) implies count(p in nodes: p.moved) < 3" + on()},
      {node("on m { }\n action move when got { moved = true }"), "step s: all(p in nodes: not p.moved')" + on()},
  };
  // The mover is renamed, with one of these values at least, before the message comes that it could have overtaken.
  for (const std::string value : {"1", "2", "3", "4", "5", "6"}) {
    traps.push_back({fmt::format("{}process Rest[2] {{\n{}{}on u {{ early = z > 0 and not got }}\n"
                                 "action move when z == 0 {{ z = {}; send m to self; send k to Head }}\n}}\n"
                                 "process Head[1] {{ var due = false\n on k {{ due = true }}\n"
                                 "action tell when due {{ due = false; send u to Rest }} }}",
                                 declarations, variables, takes, value),
                     "constraint c: count(p in Rest: p.z > 0) < 2\n"
                     "reachable r: any(p in Rest: p.early)\ncheck trap { }"});
  }
  return traps;
}

}  // namespace riffle::testing
