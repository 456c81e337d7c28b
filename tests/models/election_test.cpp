// The shipped election against reference figures from a separate program, and against deliberate faults.
#include <fstream>
#include <sstream>

#include "catch.hpp"
#include "checking.hpp"

namespace riffle::testing::election_test {
namespace {

using verify::Verdict;

std::string file(const std::string& name) { return lang::read_source(std::string(RIFFLE_ROOT "/") + name)->text; }

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  const std::size_t at = text.find(from);
  REQUIRE(at != std::string::npos);
  return text.replace(at, from.size(), to);
}

verify::CheckResult check_election(const verify::Selection& selection, const verify::Options& options = {}) {
  return run(plan_of(file("models/tree-election.rfl"), file("specs/tree-election.spec"), selection), options);
}

}  // namespace

TEST_CASE("every tree and initiator set has the reference's counts and worst time", "[slow]") {
  std::istringstream rows(file("tests/data/election.csv"));
  std::string row;
  std::getline(rows, row);
  int checked = 0;
  for (; std::getline(rows, row); ++checked) {
    CAPTURE(row);
    std::vector<std::string> cells;
    std::istringstream stream(row);
    for (std::string cell; std::getline(stream, cell, ',');) {
      std::ranges::replace(cell, ' ', ',');
      cells.push_back(cell);
    }
    const std::vector<lang::Setting> instance{
        {"topology", "edges(" + cells[0] + ")"}, {"initiators", cells[1]}, {"ids", "index"}};
    const verify::CheckResult untimed = check_election({{}, {"unique_leader"}, instance, false});
    CHECK(untimed.states == std::stoul(cells[3]));
    CHECK(untimed.transitions == std::stoul(cells[4]));
    for (const bool reduce : {false, true}) {
      const verify::ClaimResult time = check_election({{}, {"time_3d_plus_1"}, instance, reduce}).claims.at(0);
      CHECK(time.table.begin()->first.key == std::stoi(cells[2]));
      CHECK(time.span().value().max == std::stol(cells[5]));
    }
  }
  CHECK(checked == 133);
}

TEST_CASE("the lecture's theorems hold on small trees, but for 2d on two nodes", "[slow]") {
  const verify::CheckResult result = check_election({{"small_trees"}}, {.threads = 2, .keep_going = true});
  CHECK(result.instances == 4139);
  for (const verify::ClaimResult& each : result.claims) {
    CHECK(each.verdict == (each.name == "time_2d" ? Verdict::violated : Verdict::holds));
  }
  CHECK(claim(result, "time_2d").failing == 2);
  for (const auto& [row, span] : claim(result, "time_tight").table) {
    CHECK(span.max == row.limit);
  }
}

TEST_CASE("a broken election is caught") {
  const auto [from, to, caught_by] = GENERATE(table<std::string, std::string, std::string>({
      {"best = min(best, v)\n      silent", "best = max(best, v)\n      silent", "smallest_wins"},
      {"best = min(best, v)         ", "best = max(best, v)", "unique_leader"},
      {"send pack(best) to neighbours - silent", "", "one_pack"},
      {"if not awake { wake() }", "", "smallest_wins"},
      {"if not awake { wake() }", "if not awake or size(woken) == 2 { wake() }", "message_count"},
      {"receive pack(v) from the(silent)", "if best == id { status = leader }; receive pack(v) from the(silent)",
       "unique_leader"},
  }));
  CAPTURE(from, to);
  const std::string broken = replaced(file("models/tree-election.rfl"), from, to);
  for (const bool reduce : {false, true}) {
    verify::Plan plan = plan_of(broken, file("specs/tree-election.spec"), {{"small_trees"}, {caught_by}, {}, reduce});
    plan.eager = reduce;
    CHECK(claim(run(plan), caught_by).verdict == Verdict::violated);
  }
}

}  // namespace riffle::testing::election_test
