// The engine against a naive explorer, and reduced searches against full ones, on seeded random models.
#include <fmt/format.h>

#include "catch.hpp"
#include "checking.hpp"
#include "naive.hpp"
#include "random_model.hpp"
#include "traps.hpp"
#include "verify/judge.hpp"

namespace riffle::testing {
namespace {

using verify::Verdict;

void compare(const verify::CheckResult& engine, const NaiveResult& naive) {
  for (const auto& [name, violated] : naive.violated) {
    CAPTURE(name);
    const verify::ClaimResult& result = claim(engine, name);
    REQUIRE(result.verdict == (violated ? Verdict::violated : Verdict::holds));
    if (const auto span = naive.spans.find(name); span != naive.spans.end()) {
      REQUIRE(result.span().value().max == span->second.max);
      REQUIRE(result.span().value().min == span->second.min);
    }
    if (const auto shortest = naive.shortest.find(name); shortest != naive.shortest.end()) {
      REQUIRE(result.evidence->trace.steps.size() == shortest->second);
    }
  }
}

// All that a reduction must leave as it is.
std::string essence(const verify::CheckResult& result) {
  std::string text = fmt::format("{} instances\n", result.family_size);
  for (const verify::ClaimResult& claim : result.claims) {
    text += fmt::format("{}: {}, {} failing", claim.name, verify::name_of(claim.verdict), claim.failing.value_or(0));
    for (const auto& [row, span] : claim.table) {
      text += fmt::format(", {}/{}: {}..{}", row.key, row.limit, span.min, span.max);
    }
    if (claim.evidence) {
      const verify::Trace& trace = claim.evidence->trace;
      text += fmt::format(", {} steps on {}", trace.steps.size(), instance::describe(trace.stage->machine.instance()));
    }
    text += "\n";
  }
  // A search ends once its claims are all violated, so only one that goes on is sure to see all that there is.
  if (result.coverage &&
      std::ranges::none_of(result.claims, [](const auto& claim) { return claim.verdict != Verdict::holds; })) {
    for (const lang::PointId point : result.coverage->unreached) {
      text += fmt::format("never reached: {} on line {}\n", result.plan.program->points[point].what,
                          result.plan.program->points[point].where.line);
    }
    for (const std::uint32_t kind : result.coverage->unread) {
      text += fmt::format("unread: {}\n", kind);
    }
  }
  return text;
}

// Whether the instance in which all nodes are initiators is small enough for a quick test.
bool is_small(const verify::Plan& plan, std::uint64_t most_states) {
  static const search::Limits limits;
  search::Team team(1);
  eval::Instance instance = instance::open_family(*plan.program, plan.request).next().value().instance;
  instance.initiators.assign(instance.size(), true);
  const verify::Pass pass{&plan, plan.program};
  try {
    return !verify::Judge(pass, instance, team, limits)
                .rule({&instance.initiators, 1}, {.most_states = most_states})
                .stopped;
  } catch (const verify::Outgrown&) {
    return false;
  }
}

// Returns the notes on the reductions used.
std::set<std::string> compare_reduced(const RandomModel& given, const verify::Plan& full,
                                      const verify::Options& options) {
  verify::Plan eager = plan_of(given.model, given.spec);
  eager.eager = true;
  const verify::CheckResult reduced = run(eager, options);
  REQUIRE(essence(reduced) == essence(run(full, options)));
  for (const verify::ClaimResult& claim : reduced.claims) {  // both runs share step tables between instances
    REQUIRE_THAT(claim.why_incomplete, !Catch::Matchers::ContainsSubstring("could not be confirmed"));
  }
  return reduced.reductions;
}

}  // namespace

TEST_CASE("reductions change nothing on models that are made to trap them", "[reductions]") {
  for (const RandomModel& trap : traps()) {
    INFO(trap.model << "\n" << trap.spec);
    compare_reduced(trap, plan_of(trap.model, trap.spec, {.reduce = false}), {});
  }
}

TEST_CASE("the engine agrees with a naive explorer", "[random]") {
  const std::uint32_t seeds = seed_count(250);
  std::uint32_t compared = 0;
  for (std::uint32_t seed = 0; seed < seeds; ++seed) {
    const std::size_t most_states = seed % 16 == 0 ? 4000 : 400;
    const RandomModel random = random_model(seed, false);
    INFO("seed " << seed << "\n" << random.model << random.spec);
    verify::Plan plan = plan_of(random.model, random.spec, {.reduce = false});
    const bool timed = std::ranges::count(plan.program->claims, lang::ClaimKind::time_bound, &lang::Claim::kind) > 0;
    const std::optional<NaiveResult> untimed = check_naively(plan, false, most_states);
    const std::optional<NaiveResult> clocked =
        untimed && timed ? check_naively(plan, true, 2 * most_states) : NaiveResult();
    if (!untimed || !clocked) {
      continue;
    }
    ++compared;
    plan.expected_states = untimed->states;  // so that the search goes on after violations
    for (const unsigned threads : {1U, 2U}) {
      plan.eager = threads == 2;
      const verify::CheckResult engine = run(plan, {.threads = threads, .witnesses = true});
      REQUIRE((engine.claims.back().claim == verify::runtime_claim) == untimed->failed);
      if (!untimed->failed) {
        compare(engine, *untimed);
        compare(engine, *clocked);
        const bool second_search = timed && !plan.environment.clocked;
        REQUIRE(engine.states == untimed->states + (second_search ? clocked->states : 0));
        REQUIRE(engine.transitions == untimed->transitions + (second_search ? clocked->transitions : 0));
      }
    }
  }
  CHECK(compared > seeds / 2);
}

TEST_CASE("reductions change no verdict and no figure", "[random][reductions]") {
  const std::uint32_t seeds = seed_count(1000);
  std::map<std::string, std::uint32_t> used;
  std::uint32_t compared = 0;
  for (std::uint32_t seed = 0; seed < seeds; ++seed) {
    const RandomModel random = random_model(seed, seed % 2 == 0);
    INFO("seed " << seed << "\n" << random.model << random.spec);
    const verify::Plan full = plan_of(random.model, random.spec, {.reduce = false});
    if (!is_small(full, 10'000)) {
      continue;
    }
    ++compared;
    const verify::Options options{.threads = 1, .keep_going = seed % 3 == 0};
    for (const std::string& note : compare_reduced(random, full, options)) {
      ++used[note];
    }
  }
  WARN(compared << " models compared, " << used["partial-order reduction"] << " of them with partial-order reduction");
  CHECK(used["partial-order reduction"] > seeds / 8);
  CHECK(used["slicing"] > seeds / 8);
  CHECK(used["one search for all initiator sets"] > seeds / 100);
}

TEST_CASE("slicing does not merge messages that a persistent network counts", "[reductions]") {
  const std::string model = R"(
    message m(unread: int)
    process P {
      var got = false; var acted = false
      run { if initiator { send m(1) to neighbours; send m(2) to neighbours } }
      on m(_) when not got { got = true }
      action act when not acted { acted = true }
    })";
  const auto verdict = [&](const std::string& condition, const std::string& settings) {
    const std::string check = "\ncheck c { topology path(2); initiators 0; " + settings + " }";
    return run(plan_of(model, condition + check)).claims.at(0).verdict;
  };
  CHECK(verdict("at_end e: any(p in nodes: p.got)", "network persistent,loss=1") == Verdict::holds);
  CHECK(verdict("reachable r: any(p in nodes: p.acted)", "network persistent; throttle act 1") == Verdict::violated);
}

}  // namespace riffle::testing
