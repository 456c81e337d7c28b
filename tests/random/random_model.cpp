#include "random_model.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <random>
#include <vector>

namespace riffle::testing {
namespace {

// Every draw is a statement of its own, so that a seed gives the same text whatever the order in which a compiler
// evaluates arguments.
class Writer {
 public:
  Writer(std::uint32_t seed, bool family) : random_(seed), family_(family) {}

  RandomModel write() {
    // Half are free of all that turns reductions off, but for one such feature now and then.
    exotic_ = chance(50) ? 30 : 3;
    looping_ = chance(35);
    anonymous_ = chance(15);
    looks_ = chance(exotic_ / 2);
    inbox_ = chance(exotic_ / 2);
    failing_ = chance(8);
    data_ = chance(45);
    roles_ = chance(20);
    timeouts_ = chance(exotic_ / 2);
    perfect_ = timeouts_ && chance(50);
    rounds_ = chance(exotic_ / 3);
    ids_ = chance(40);
    votes_ = chance(40);
    RandomModel result{model(), {}};
    result.spec = claims();
    result.spec += check();
    return result;
  }

 private:
  bool chance(unsigned percent) { return random_() % 100 < percent; }

  // Picks a template and fills its holes: $n a number, $e an expression, $c a condition, $s statements, $m a message,
  // $p a condition on node p, $g one on the whole state, $d a statement on collections, $i what may be an id.
  std::string any(const std::vector<std::string>& templates) {
    const std::string& chosen = templates[random_() % templates.size()];
    std::string text;
    for (std::size_t at = 0; at < chosen.size(); ++at) {
      text += chosen[at] == '$' ? fill(chosen[++at]) : std::string(1, chosen[at]);
    }
    return text;
  }

  std::string fill(char hole) {
    switch (hole) {
      case 'n':
        return std::to_string(random_() % 3);
      case 'e':
        return has_value_ && chance(50) ? "v" : any({"x", "y", "$n", "$n", "$i", "max(x, y)"});
      case 'i':
        return ids_ ? "min(id, 2)" : any({"min(size(neighbours), 2)", "1"});
      case 'c':
        return condition();
      case 's':
        return statements();
      case 'm':
        return anonymous_ && chance(40) ? "c" : any({"a($e)", "a($e)", "b"});
      case 'd':
        return data_statement();
      case 'p':
        if (data_ && chance(30)) {
          return any({"size(p.seen) <= $n", "$n not in p.log", "p.last.value != $n", "p.peer != p", "p.peer == none",
                      "all(o in p.table: p.table[o] <= $n)", "p.met <= p.neighbours", "p.starts < 2", "p.job != idle",
                      "(p.job == idle) iff (p.x == $n)"});
        }
        return any({"p.x == $n", "p.x != $n", "p.y < $n", "p.y == $n", "p.x == p.y", "p.fuel == 0",
                    "p.x == 2 and p.y == $n", "enabled(p, poll)"});
      default:
        return global();
    }
  }

  std::string condition() {
    if (guarding_ && inbox_ && chance(50)) {
      return any({"size(inbox(a)) != $n", "all(m in inbox(a): m.v >= x)", "empty(inbox(b))"});
    }
    if (guarding_ && looks_ && chance(50)) {
      return any({"all(o in neighbours: o.x != $n)", "any(o in others: o.x == x)"});
    }
    if (data_ && chance(25)) {
      return any({"$e in seen", "size(log) < $n", "peer != none", "last.round == $e", "any(o in table: table[o] == $n)",
                  "met != neighbours", "log == [$n]"});
    }
    return any({"x == $e", "x != $e", "y < $e", "y >= $e", "x != $n", "fuel > 0"});
  }

  // Each collection stays small.
  std::string data_statement() {
    if (failing_ && chance(20)) {
      return any({"z = first(log)", "z = table[self]", "z = the(seen)", "met += peer", "z = max(seen)"});
    }
    return any({"seen += $e",
                "seen -= $e",
                "seen = {(k + 1) % 3 for k in seen}",
                "y = min(size(seen), 2)",
                "if size(log) < 2 { log += $e }",
                "if not empty(log) { x = first(log); log = rest(log) }",
                "table[self] = $e",
                "y = get(table, self, $n)",
                "table -= self",
                "last = Vote($e, $e)",
                "last.value = $e",
                "last = Vote(value: $e, round: $e)",
                "job = put(value: $e, by: self)",
                "match job { idle { job = put($e, self) }  put(k, _) { x = k; job = idle } }",
                "y = match job { put(k, o) -> if o == self then k else 0; _ -> $n }",
                "if not empty(seen) { choose k in argmax(j in seen: j % 2); z = k }",
                "y = bump($n)",
                "x = last.value",
                "for k in seen { y = (y + k) % 3 }",
                "for o in met { table[o] = $e }",
                ids_ ? "for o in met { peer = o }" : "if not empty(met) { choose o in met; peer = o }",
                "if fuel > 0 { fuel -= 1; for o in neighbours { y = min(y + 1, 2); send b to o } }",
                "for k in log { if k == $n { break }; z = k }",
                "while x > $n { x -= 1; y = (y + 1) % 3 }",
                "if fuel > 0 { fuel -= 1; send d(self, Vote(x, $n)) to neighbours }",
                "if fuel > 0 { fuel -= 1; for o in neighbours { send d(o, last) to o }; x = $e }",
                "if fuel > 0 and peer in neighbours { fuel -= 1; send d(peer, last) to peer }"});
  }

  std::string statement() {
    if (data_ && chance(40)) {
      return data_statement();
    }
    if (failing_ && chance(10)) {
      return any({"assert x != 2 or y != $n, \"too far\"", "z = 2 / (2 - y)"});
    }
    if (depth_ < 3 && chance(25)) {
      return any({"if $c { $s }", "if $c { $s } else { $s }", "either { $s } or { x = $e }"});
    }
    if (chance(35)) {
      return any({"if fuel > 0 { fuel -= 1; send $m to neighbours }",
                  "if fuel > 0 { fuel -= 1; send $m to neighbours }",
                  "if fuel > 0 { fuel -= 1; choose t in neighbours; send $m to t; send $m to t }",
                  "if fuel > 0 { fuel -= 1; send $m to self; x = $e }"});
    }
    return any(
        {"x = $e", "y = $e", "x = max(x, $e)", "y = (y + 1) % 3", "x = (x + $e) % 3", "z = $e", "y = min(y, z)"});
  }

  std::string statements() {
    ++depth_;
    std::string text = statement();
    if (chance(50)) {
      text += "; " + statement();
    }
    --depth_;
    return text;
  }

  std::string guard(unsigned percent) {
    guarding_ = true;
    const std::string text = chance(percent) ? any({" when $c"}) : "";
    guarding_ = false;
    return text;
  }

  std::string handler(const std::string& head) {
    has_value_ = head.contains("(v)");
    std::string text = "  on " + head + guard(25);
    if (votes_ && chance(70)) {  // these often commute, or soon do nothing
      text += any({" { y = min(y + 1, 2) }\n", " { x = max(x, $e) }\n", " { if x < $e { $s } }\n", " { z = 1 }\n",
                   " { y = min(y + 1, 2); if y == 2 { $s } }\n", " { if y == 0 { y = 1; $s } }\n"});
    } else if (looping_ && chance(30)) {
      text += any({" { y = $e; choose t in neighbours; send $m to t }\n",
                   " { if $c { choose t in neighbours; send $m to t } }\n"});
    } else {
      text += any({" { $s }\n"});
    }
    has_value_ = false;
    return text;
  }

  std::string sequential() {
    std::string text = any({"if initiator { yield; send $m to neighbours }", "if initiator { send $m to neighbours }",
                            "yield; send $m to neighbours"});
    for (unsigned waits = 1 + (random_() % 3); waits > 0; --waits) {
      text +=
          any({"\n    if true { receive a(w); x = w }\n    $s", "\n    receive { a(w) { y = w; $s }  b { $s } }",
               "\n    receive { a(w) when w != $n { x = w }  b { send $m to neighbours } }", "\n    await $c\n    $s",
               "\n    receive { a(_) from r { yield; if r in neighbours { send b to r } }  b { } }"});
    }
    return "  run {\n    " + text + "\n  }\n";
  }

  std::string model() {
    std::string text =
        fmt::format("message a(v: int)\nmessage b\n{}{}{} {{\n", anonymous_ ? "anonymous message c\n" : "",
                    data_ ? "type Vote = record(round: int, value: int)\nmessage d(who: node, vote: Vote)\n"
                            "type Job = idle | put(value: int, by: node)\n"
                          : "",
                    roles_ ? "part Common" : "process Node");
    text += looks_ ? "  visible var x = 0\n" : any({"  var x = 0\n", "  var x = $i\n", "  durable var x = 0\n"});
    text += chance(10) ? "  var y in {0, 1}\n" : "  var y = 0\n";
    text += any({"  var z = 0\n  durable var fuel = 1\n", "  var z = 1\n  durable var fuel = 0\n"});
    text += "  durable var begun = false\n";
    if (data_) {
      text +=
          "  var seen: set<int> = {}\n  durable var log: list<int> = []\n  var table: map<node, int> = {}\n"
          "  var last = Vote(0, 0)\n  var peer: node? = none\n  var met: set<node> = {}\n  ghost var starts = 0\n"
          "  var job = idle\n  proc bump(by: int): int { z = (z + by) % 3; return z }\n";
      text +=
          chance(25)
              ? any({"  on any(v: heard) when heard > x { x = heard }\n", "  on any from sender { met += sender }\n"})
              : "";
      text += any({"  on d(who, vote) from q { peer = who; met += q; table[q] = vote.value }\n",
                   "  on d(who, vote) when who != self { met += who; last = vote; $d }\n",
                   "  on d(_, _) from met { $s }\n"});
      text += any({"  on restart { starts += 1 }\n", "  on restart { starts += 1; $d }\n"});
    }
    const bool handlers = chance(60);
    if (handlers) {
      text += any({"  action go when initiator and not begun { begun = true; send $m to neighbours }\n"});
      text += handler("a(v) from q");
      text += chance(90) ? handler("b") : "";
      text += chance(15) ? handler("a(v)") : "";
    } else {
      text += sequential();
    }
    text += anonymous_ ? handler("c") : "";
    text += any({"  lazy action poll when fuel > 0 and $c { fuel -= 1; $s }\n",
                 "  action poll when y == 1 and x == $n { y = 2 }\n", "  action poll when false { x = 0 }\n"});
    if (looping_ && chance(50)) {
      text += any({"  action spin", "  lazy action spin"});
      text += guard(100);
      text += any({" { z = $e }\n", " { y = (y + 1) % 3 }\n"});
    }
    text += timeouts_ ? any({"  timeout late when y != 2 { y = 2; $s }\n"}) : "";
    text += rounds_ ? any({"  on round when x != 2 { x = 2; $s }\n"}) : "";
    text += rounds_ && chance(40) ? any({"  on round when y == 0 { y = 1; z = x }\n"}) : "";
    text += chance(30) ? any({"  end when $c\n"}) : "";
    text += "}\n";
    if (roles_) {
      text += any(
          {"process Head[1] {\n  include Common\n  var led = false\n  action lead when not led { led = true; $s }\n}\n"
           "process Rest {\n  include Common\n}\n"});
    }
    return text;
  }

  std::string global() {
    if (chance(exotic_ / 2)) {
      return any({"size(in_flight) <= $n + 1", "all(m in in_flight(a): m.v != $n)", "empty(in_flight(b))",
                  "[m.v for m in in_flight(a)] != [$n, $n]", "any(m in in_flight: m.receiver.x == $n)"});
    }
    if (chance(12)) {
      return any({"max(p in nodes: p.x) - min(p in nodes: p.y) <= $n", "size({p.x for p in nodes where $p}) != $n",
                  "(let s = {p in nodes: $p} in empty(s) or any(o in s: o.y != $n))",
                  "(if any(p in nodes: $p) then sum(p in nodes where $p: p.y) else 1) != $n",
                  "size(union(p in nodes where $p: p.neighbours)) != $n + 1", "spread({p in nodes: $p}) != nodes",
                  "all(p in nodes: ($p) implies any(o in p.neighbours: o.y != $n))"});
    }
    if (roles_ && chance(25)) {
      return any({"the(Head).led implies all(p in Rest: $p)", "any(p in Head: p.led and $p)"});
    }
    return any({"all(p in nodes where $p: $p)", "all(p in nodes: $p)", "any(p in nodes: $p)",
                "count(p in nodes: $p) <= 1", "count(p in nodes: $p) != $n",
                "not (any(p in nodes: $p) and any(p in nodes: $p))", "any(p in nodes: $p) implies any(p in nodes: $p)",
                "all(p in nodes, o in p.neighbours: p.x <= o.y + 1)", "sum(p in nodes: p.x) != $n + 2"});
  }

  std::string claims() {
    std::string text =
        "fun spread(s: set<node>): set<node> =\n"
        "  let more = {p in nodes - s: p.x == 0 and meets(p.neighbours, s)} in if empty(more) then s else spread(s + "
        "more)\n";
    persistent_ = chance(exotic_ / 3);
    if (persistent_ && chance(50)) {
      return text + any({"invariant i1: $g\nreachable r: $g\n", "invariant i1: for p in nodes: $p\n"});
    }
    text += any({"invariant i1: $g\n", "at_end e1: $g\n", "terminates t1\n"});
    if (votes_ && chance(30)) {
      return text + any({"no_deadlock\n", "invariant i2: $g\n", "at_end e2: $g\n", "recoverable c: $g\n"});
    }
    const std::vector<std::pair<unsigned, std::vector<std::string>>> menu{
        {50, {"invariant i2: $g\n", "invariant i2: for p in nodes: $p\n"}},
        {40, {"at_end e2: $g\n"}},
        {40, {"terminates t2\n"}},
        {40, {"no_deadlock\n"}},
        {25, {"reachable r: $g\n", "reachable r: $g\n", "reachable r: for p in nodes: $p\n"}},
        {50,
         {"bound m: messages <= 3 * $n + n\n", "bound m: messages(a) >= $n\n", "bound m: messages == 2 * $n\n",
          "bound m: for p in nodes: messages(from p) <= $n + 2\n"}},
        {exotic_,
         {"bound u: messages until ($g) <= 2 * $n\n", "bound u: steps until ($g) <= 2 * $n\n",
          "bound u: steps <= 4 * $n + n\n", "bound u: steps >= $n + 1\n"}},
        {rounds_ ? 50 : 0, {"bound o: rounds <= $n\n", "bound o: rounds until ($g) == $n\n"}},
        {exotic_, {"recoverable c: $g\n", "recoverable c: all(p in nodes: $p or can(did(p, a)))\n"}},
        {exotic_ / 2, {"invariant k: any(p in nodes: can($p))\n"}},
        {exotic_,
         {"step s: all(p in nodes: p.x' >= p.x)\n", "step s: all(p in nodes: p.y' == p.y or p.y' != $n)\n",
          "step s: for p in nodes: p.x' >= p.x\n", "step s: any(p in nodes: p.x' != p.x or p.y < 2)\n",
          "step s: size(in_flight)' <= size(in_flight) + $n\n", "step s: ($g) implies ($g)'\n"}},
        {exotic_ / 2, {"at_end j: not can($g)\n", "reachable j: for p in nodes: $p and can(did(p, a))\n"}},
        {exotic_ / 2,
         {"ltl f: always ($g)\n", "ltl f: ($g) leadsto ($g)\n", "ltl f: ($g) weak_until ($g)\n",
          "ltl f: for p in nodes: always (($p) implies next ($p))\n"}},
        {exotic_,
         {"constraint within: all(p in nodes: p.y < 2)\n", "constraint within: size(in_flight) <= 2 * edge_count\n",
          "stop there: $g\n"}},
    };
    for (const auto& [percent, templates] : menu) {
      text += chance(percent) ? any(templates) : "";
    }
    if (!persistent_ && !inbox_ && !rounds_ && !looks_ && !perfect_ && chance(35)) {
      text +=
          any({"bound clock: time <= $n + 1\n", "bound clock: time until ($g) <= $n\n", "bound clock: time >= $n\n"});
    }
    return text;
  }

  std::string check() {
    std::string text = "check random {\n  topology ";
    text +=
        any({"path(2)", "path(2)", "path(3)", "path(3)", "directed_ring(3)", "directed_ring(3)", "ring(3)", "star(4)"});
    text += family_ ? any({"", "", "; initiators one"}) : any({"; initiators 0", "; initiators 1", "; initiators all"});
    text += family_ && !roles_ && chance(66) ? "; ids any from 0" : "; ids index";
    text += "\n  network ";
    text += persistent_ ? "persistent" : any({"fifo", "fifo", "unordered"});
    if (roles_ && chance(exotic_)) {
      text += any({",crashes=1 of Head", ",restarts=1 of Rest", ",crashes=1 of Rest,restarts=1 of Head or Rest"});
    } else if (chance(exotic_)) {
      text += any({",loss", ",loss=1", ",crashes=1", ",restarts=1", ",restarts=2", ",restarts=1,write_ahead",
                   persistent_ ? ",loss=2" : ",duplication=1"});
    }
    if (!persistent_ && chance(exotic_)) {
      text += inbox_ || rounds_ ? "\n  timing instant"
                                : any({"\n  timing instant", "\n  timing delay=$n,gap=$n", "\n  timing delay=1,gap=3"});
    }
    text += perfect_ ? "\n  timeouts perfect" : "";
    text += timeouts_ && chance(30) ? "\n  throttle late 0" : "";
    text += chance(exotic_ / 2) ? any({"\n  throttle poll 0", "\n  throttle poll 1"}) : "";
    return text + "\n}\n";
  }

  std::mt19937 random_;
  bool family_;
  unsigned exotic_ = 0;
  unsigned depth_ = 0;
  bool looping_ = false;
  bool anonymous_ = false;
  bool looks_ = false;
  bool inbox_ = false;
  bool failing_ = false;
  bool data_ = false;
  bool roles_ = false;
  bool timeouts_ = false;
  bool perfect_ = false;
  bool rounds_ = false;
  bool ids_ = false;
  bool votes_ = false;
  bool persistent_ = false;
  bool has_value_ = false;
  bool guarding_ = false;
};

std::uint32_t from_environment(const char* name, std::uint32_t usual) {
  const char* given = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets it
  return given == nullptr ? usual : static_cast<std::uint32_t>(std::stoul(given));
}

}  // namespace

RandomModel random_model(std::uint32_t seed, bool family) { return Writer(seed, family).write(); }

std::uint32_t seed_count(std::uint32_t usual) { return from_environment("RIFFLE_SEEDS", usual); }
std::uint32_t first_seed() { return from_environment("RIFFLE_FIRST_SEED", 0); }

}  // namespace riffle::testing
