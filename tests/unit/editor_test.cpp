// The front end as an editor sees it: all errors of a text at once, comments, and links from uses to definitions.
#include "lang/editor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <random>
#include <string>
#include <vector>

#include "catch.hpp"
#include "lang/code.hpp"
#include "verify/plan/plan.hpp"

namespace riffle::lang::editor_test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Texts = std::vector<std::string>;

std::string place(const Location& where) { return fmt::format("{}:{}", where.source->path.string(), where.line); }

// The lines that end in "# !" must have one error each, and the others none.
void check_marked_errors(const std::string& model, const std::string& spec = {}) {
  const Buffers buffers{{"m.rfl", model}, {"s.spec", "model \"m.rfl\"\n" + spec}};
  const Analysis analysis = analyse(spec.empty() ? "m.rfl" : "s.spec", buffers);
  Texts marked;
  for (const std::vector<Token>& file : analysis.tokens) {
    for (const Token& token : file) {
      for (const Comment& comment : token.comments) {
        if (comment.text == "# !") marked.push_back(place(comment.where));
      }
    }
  }
  REQUIRE_FALSE(analysis.diagnostics.empty());
  Texts found;
  for (const Diagnostic& diagnostic : analysis.diagnostics) found.push_back(place(diagnostic.where));
  INFO(Error(analysis.diagnostics).what());
  CHECK_THAT(found, Catch::Matchers::UnorderedEquals(marked));
  CHECK_THROWS_AS(compile(model, spec), Error);
}

// Where the use that begins at this line and column is defined.
Texts definitions(const Analysis& analysis, const std::string& file, Position use) {
  Texts places;
  for (const Link& link : analysis.links) {
    if (link.use.source->path == file && link.use.begin() == use) {
      places.push_back(fmt::format("{}:{}", place(link.definition), link.definition.column));
    }
  }
  return places;
}

TEST_CASE("A diagnostic is a range, a message and a hint", "[lang]") {
  const Analysis analysis = analyse("m.rfl", {{"m.rfl", "message token\r\nprocess Ü { run { send tokn to self } }"}});
  REQUIRE(analysis.diagnostics.size() == 1);
  const auto& [where, message, hint] = analysis.diagnostics[0];
  CHECK(where.begin() == Position{2, 24});
  CHECK(where.end() == Position{2, 28});
  CHECK(message == "no message is called 'tokn'");
  CHECK(hint == "did you mean 'token'?");
}

TEST_CASE("Errors of syntax and of types come together, in the order of the text", "[lang]") {
  const Analysis analysis = analyse(
      "m.rfl", {{"m.rfl", "const a = b + true\nconst b: int = c\nprocess P { run { x = ; y = ) } }\ntype T = U"}});
  std::vector<Position> places;
  places.reserve(analysis.diagnostics.size());
  for (const Diagnostic& diagnostic : analysis.diagnostics) places.push_back(diagnostic.where.begin());
  CHECK(places == std::vector<Position>{{1, 15}, {2, 16}, {3, 23}, {3, 29}, {4, 10}});
}

TEST_CASE("The parser resumes at the next line of any kind", "[lang]") {
  check_marked_errors(R"(
message m(v: int)
const a = 1 +* 2 # !
process P {
  var x = 0
  var = 3 # !
  action go when x == 0 && x == 1 { # !
    x = 1
  }
  run {
    send m(x to self # !
    x := 2 # !
    if x = 1 { # !
      x = 2
    }
    else { x = 3 }
    receive {
      m(v) form q { x = v } # !
      m(v) { x = true } # !
    }
    // a comment; of another language # !
  }
  view {
    label x # !
    highlight: x # !
  }
})",
                      R"(
invariant one: all(p in nodes p.x == 0) # !
invariant two: all(p in nodes: p.x) # !
check c {
  3 nodes # !
  topology ring(3)
  scenario "open # !
})");
}

TEST_CASE("The checker goes on after an error", "[lang]") {
  check_marked_errors(R"(
message m(v: int)
message m # !
needs star # !
fun f(k: int): int = true # !
part Shared { action s { nothing = 1 } } # !
process P[1] {
  include Shared
  var x = 0
  action a when x { # !
    x = f(true) # !
    for q in 3 { # !
      x = none # !
    }
  }
  on tokn(v) from q { # !
    x = v
    x = false # !
  }
}
process Q { include Shared })",
                      R"(
invariant i: unknown # !
  and 1 # !
fair weak b # !
)");
}

TEST_CASE("A use of something that failed is silent", "[lang]") {
  check_marked_errors(R"(
type T = lisst<int> # !
type Twice = {a, a} # !
type Mode = {idle busy} # !
message m(v: T)
message k(v int) # !
message sound(v: int)
const c = missing # !
const d = c + 1
const n = [1, 2 3] # !
const e = g + 1 # !
const g = e + 1
fun f(): int {
  retrun 1 # !
}
process P {
  var s = {} # !
  var mode: Mode = idle
  vr y = 0 # !
  on m(v) { s += v; mode = busy; y = d + n[0] + e + g }
  on k(v) { send k(v) to self }
  on sound(Used) { y = Used + * 2 } # !
  run {
    let (u, w) = nothing # !
    choose z in 5 # !
    receive other(t) from q # !
    send sound(u + w + z + t + f()) to q
    assert a == a and {d for x in absent} == {} # !
  }
})",
                      "invariant i: all(p in nodes: p.y == size(p.s) and p.mode == idle)");
}

TEST_CASE("A missing file, part or brace is one error", "[lang]") {
  check_marked_errors("import \"absent.rfl\" # !\nprocess P { include Part; run { send m(c) to self } }");
  check_marked_errors("part Walker { var x = 0 }\nprocess P {\n include Walkr # !\n run { x = 1 }\n}");
  check_marked_errors("part Walker { var x = 0 }\nprocess P {\n inclde Walker # !\n run { x = 1 }\n}");
  check_marked_errors("proces P { # !\n var x = 0\n}", "invariant i: all(p in P: p.x == 0)");
  check_marked_errors("process P {\n action a {\n action b {} # !\n action c {}\n}\nmessage # !\n", "fair weak c");
  check_marked_errors("process P {\n action a {} }\n action b {} # !\n var x = 0\n}", "invariant i: the(P).x == 0");
  CHECK(analyse("s.spec", {{"s.spec", "model m.rfl\ninvariant i: all(p in P: p.x)"}}).diagnostics.size() == 1);
  check_marked_errors("process P {}", "invariant i: 1\n  1 # !\n");
  CHECK(analyse("absent.spec").diagnostics.size() == 1);
}

TEST_CASE("What may not be read is reported for each step and claim", "[lang]") {
  check_marked_errors(R"(
process P {
  var x = 0
  action a(q in others) { x = q.x } # !
  action b { x = size(in_flight) } # !
})",
                      "invariant i: all(p in nodes: p.x' == 0) # !\n");
}

TEST_CASE("Only the first errors are shown", "[lang]") {
  std::string model = "process P {}\n";
  for (int i = 0; i < 500; ++i) model += fmt::format("const c{} = unknown\n", i);
  const std::vector<Diagnostic> found = analyse("m.rfl", {{"m.rfl", model}}).diagnostics;
  REQUIRE(found.size() == 21);
  CHECK(found[19].where.line == 21);
  CHECK(found[20].message == "there are more errors than these 20");
}

TEST_CASE("An error that the checker recovers from still refuses a query or a setting", "[lang]") {
  const Program program = compile("param b: bool = true\nprocess P {}", "");
  CHECK_THROWS_WITH(check_query(program, "not unknown"), ContainsSubstring("nothing is called 'unknown'"));
  CHECK_THROWS_AS(check_query(program, "size({1 for x in 3})"), Error);
  CHECK_THROWS_AS(check_settings(program, std::vector<Setting>{{"set", "b = not 3"}}), Error);
}

TEST_CASE("Each check with a faulty line is reported", "[lang]") {
  const auto program = std::make_shared<const Program>(compile("process P {}", R"(no_deadlock
    check a { topology path(2); network fifo, los=1 }
    check b { topology path(2); claims "no_deadlock", no_deadlock; timing delay = 1,gap 2 }
    check c { topology path(2); expect no_deadlock broken })"));
  CHECK_THROWS_WITH(verify::make_plans({program}, {}), ContainsSubstring("memory.spec:2:") &&
                                                           !ContainsSubstring("memory.spec:3:") &&
                                                           ContainsSubstring("memory.spec:4:"));
}

TEST_CASE("Tokens keep their comments", "[lang]") {
  const Analysis analysis = analyse("m.rfl", {{"m.rfl", "# one\n  # två\nprocess P {} # last"}});
  const std::vector<Token>& tokens = analysis.tokens.at(0);
  REQUIRE(tokens.front().comments.size() == 2);
  CHECK(tokens.front().comments[1].text == "# två");
  CHECK(tokens.front().comments[1].where.end() == Position{2, 8});
  CHECK(tokens.back().comments.at(0).text == "# last");
}

TEST_CASE("Uses link to definitions, across files in memory and in spite of errors", "[lang]") {
  const Buffers buffers{{"lib/types.rfl", "type Mode = {idle, busy}\ntype Vote = record(ballot: int)\nconst k = oops"},
                        {"m.rfl",
                         "import \"lib/types.rfl\"\n"
                         "message m(v: Vote)\n"
                         "process P[1] { var mode = idle }\n"
                         "process Q { var mode = busy\n"
                         "  proc go(b: int) { b +* 1; assert b == k }\n"
                         "  on m(v) { go(v.ballot) } }"},
                        {"s.spec", "model \"m.rfl\"\ninvariant i: all(p in nodes: p.mode == idle)\nfair weak m"}};
  const Analysis analysis = analyse("s.spec", buffers);
  CHECK(analysis.diagnostics.size() == 2);
  CHECK(analysis.tokens.size() == 3);
  CHECK(definitions(analysis, "m.rfl", {1, 8}) == Texts{"lib/types.rfl:0:0"});
  CHECK(definitions(analysis, "m.rfl", {2, 14}) == Texts{"lib/types.rfl:2:6"});
  CHECK(definitions(analysis, "m.rfl", {4, 24}) == Texts{"lib/types.rfl:1:20"});
  CHECK(definitions(analysis, "m.rfl", {5, 36}) == Texts{"m.rfl:5:11"});
  CHECK(definitions(analysis, "m.rfl", {5, 41}) == Texts{"lib/types.rfl:3:7"});
  CHECK(definitions(analysis, "m.rfl", {6, 6}) == Texts{"m.rfl:2:9"});
  CHECK(definitions(analysis, "m.rfl", {6, 13}) == Texts{"m.rfl:5:8"});
  CHECK(definitions(analysis, "m.rfl", {6, 16}) == Texts{"m.rfl:6:8"});
  CHECK(definitions(analysis, "m.rfl", {6, 18}) == Texts{"lib/types.rfl:2:20"});
  CHECK(definitions(analysis, "s.spec", {2, 32}) == Texts{"m.rfl:3:20", "m.rfl:4:17"});
  CHECK(definitions(analysis, "s.spec", {3, 11}) == Texts{"m.rfl:2:9"});
}

TEST_CASE("A text damaged in many places has diagnostics exactly if it is refused", "[lang]") {
  const std::string text = read_source(std::filesystem::path(RIFFLE_ROOT) / "models/tree-election.rfl")->text;
  std::mt19937 random(2);
  for (int round = 0; round < 200; ++round) {
    std::string damaged = text;
    for (int i = 0; i <= round % 6; ++i) {
      damaged.replace(random() % damaged.size(), random() % 6, text.substr(random() % text.size(), random() % 12));
    }
    CAPTURE(damaged);
    if (analyse("memory.rfl", {{"memory.rfl", damaged}}).diagnostics.empty()) {
      CHECK_NOTHROW(compile(damaged, ""));
    } else {
      CHECK_THROWS_AS(compile(damaged, ""), Error);
    }
  }
}

}  // namespace
}  // namespace riffle::lang::editor_test
