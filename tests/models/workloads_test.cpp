// The benchmark's workloads have the counts that SPIN, Rumur and LTSmin give, and large searches give the same traces
// at any number of threads.
#include <fmt/format.h>

#include "catch.hpp"
#include "checking.hpp"

namespace riffle::testing::workloads_test {
namespace {

verify::Plan load(const std::string& spec, const verify::Selection& selection) {
  return verify::make_plans({std::make_shared<const lang::Program>(lang::load(RIFFLE_ROOT "/" + spec))}, selection)
      .at(0);
}

std::string steps_of(const verify::ClaimResult& result) {
  std::string text;
  for (const system::Step& step : result.evidence->trace.steps) {
    text += fmt::format("{}/{} ", step.event.node, step.event.channel);
  }
  return text;
}

}  // namespace

TEST_CASE("the workloads have their reference counts", "[threads][slow]") {
  const auto [spec, row, states, transitions] = GENERATE(table<std::string, std::string, std::uint64_t, std::uint64_t>({
      {"election", "election-binary-5", 744, 2'716},
      {"election", "election-path-9", 224'443, 1'673'648},
      {"election", "election-star-8", 81'214, 560'359},
      {"election", "election-binary-10", 1'378'268, 11'805'150},
      {"echo", "echo-complete-4", 1'690, 5'017},
      {"echo", "echo-wheel-6", 272'337, 1'346'626},
      {"ricart-agrawala", "ricart-agrawala-3-1", 2'357, 6'282},
      {"ricart-agrawala", "ricart-agrawala-3-3", 139'014, 389'986},
      {"paxos", "paxos-3-2", 15'188, 54'310},
      {"paxos", "paxos-2-3", 96'928, 501'756},
      {"paxos", "paxos-2-4", 1'741'196, 11'267'980},
  }));
  const unsigned threads = GENERATE(1U, 16U);
  CAPTURE(row, threads);
  const verify::CheckResult result =
      run(load("tests/bench/" + spec + ".spec", {{row}, {}, {}, false}), {.threads = threads});
  CHECK(result.claims.at(0).verdict == verify::Verdict::holds);
  CHECK(result.states == states);
  CHECK(result.transitions == transitions);
}

TEST_CASE("a large search gives the same trace at any number of threads", "[threads][slow]") {
  const verify::Plan plan =
      load("specs/tree-election.spec",
           {{},
            {"unique_leader"},
            {{"topology", "path(9)"}, {"initiators", "all"}, {"ids", "index"}, {"set", "final_test=as_printed"}},
            false});
  const verify::CheckResult one = run(plan, {.threads = 1});
  const verify::CheckResult many = run(plan, {.threads = 16});
  CHECK(one.states > 100'000);
  CHECK(one.states == many.states);
  CHECK(steps_of(one.claims.at(0)) == steps_of(many.claims.at(0)));
}

TEST_CASE("partial-order reduction turns itself on for a tree of 35 nodes", "[threads]") {
  const verify::CheckResult result =
      run(load("specs/tree-election.spec", {{},
                                            {"unique_leader", "smallest_wins", "terminates", "message_count"},
                                            {{"topology", "binary(35)"}, {"initiators", "all"}, {"ids", "index"}}}),
          {.threads = 2});
  CHECK(result.states < 10'000);
  CHECK(std::ranges::count(result.claims, verify::Verdict::holds, &verify::ClaimResult::verdict) == 4);
  CHECK(claim(result, "message_count").span() == verify::Span{136, 136});
}

}  // namespace riffle::testing::workloads_test
