// The search alone, on hand-made rules.
#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/strong_components.hpp>
#include <random>

#include "catch.hpp"
#include "search/columns.hpp"
#include "search/components.hpp"
#include "search/explorer.hpp"

namespace riffle::search::search_test {
namespace {

// Counters that each step up to a limit, and then back to 0 if they wrap. A field holds its count times `scale`.
class Counters final : public system::Rules {
 public:
  Counters(std::uint32_t counters, std::uint32_t limit, std::uint32_t scale, bool wrap)
      : limit_(limit), scale_(scale), wrap_(wrap) {
    signature_.fields = counters;
    for (std::uint32_t i = 0; i < counters; ++i) {
      signature_.scopes.push_back({i});
      signature_.roots.push_back({{i + 1, i}});
    }
  }

  [[nodiscard]] const system::Signature& signature() const override { return signature_; }
  [[nodiscard]] bool graded() const override { return !wrapped_; }

  void resolve(unsigned /*thread*/, system::Rule rule, const system::Values& values,
               std::vector<system::Effect>& effects) override {
    const std::uint32_t count = values[rule.scope] / scale_;
    if (count < limit_ || wrap_) {
      wrapped_ = wrapped_ || count == limit_;
      effects.push_back(
          {{{std::uint32_t{rule.scope}, (count + 1) % (limit_ + 1) * scale_}}, {}, rule.id << system::label_shift});
    }
  }

 private:
  system::Signature signature_;
  std::uint32_t limit_;
  std::uint32_t scale_;
  bool wrap_;
  std::atomic<bool> wrapped_ = false;
};

struct Bench {
  Bench(system::Rules& rules, unsigned threads, std::uint64_t memory = default_memory_limit())
      : limits(memory), pool(threads), explorer(rules, pool, limits), observers(threads) {
    search.initial = [&rules](const Search::AddState& add) { add(system::Values(rules.signature().fields)); };
    for (Observer& observer : observers) {
      search.observers.push_back(&observer);
    }
  }

  Limits limits;
  ThreadPool pool;
  Explorer explorer;
  std::vector<Observer> observers;
  Search search;
};

}  // namespace

TEST_CASE("a grid of counters has all its states, however it is stored", "[threads][slow]") {
  const unsigned threads = GENERATE(1U, 2U, 16U);
  const std::uint32_t scale = GENERATE(1U, 1U << 18U, 1U << 29U);  // states of two, three and five words
  const int mode = GENERATE(0, 1, 2);
  CAPTURE(threads, scale, mode);
  Counters counters(9, 3, scale, false);
  Bench bench(counters, threads);
  bench.search.may_forget = std::array{Search::Forget::nothing, Search::Forget::states, Search::Forget::index}[mode];
  bench.search.records = mode == 2;
  bench.search.small = 1000;
  REQUIRE(bench.explorer.run(bench.search) == Explorer::End::finished);
  CHECK(bench.explorer.states() == 262'144);
  CHECK(bench.explorer.transitions() == 262'144 / 4 * 3 * 9);
  CHECK(bench.explorer.depth() == 28);
  CHECK(bench.explorer.forgot() == (mode == 1));
  if (mode == 2) {
    const Graph& graph = bench.explorer.graph();
    CHECK(graph.layered);
    std::size_t wrong = 0;
    for_each_state(graph.levels[14], [&](StateId state) {
      for (const Edge& edge : graph.edges[state]) {
        const FieldId field = (edge.label >> system::label_shift) - 1;
        const std::uint32_t before = bench.explorer.state(state)[field];
        wrong += bench.explorer.state(edge.target)[field] == before + scale ? 0 : 1;
      }
    });
    CHECK(wrong == 0);
  }
}

TEST_CASE("a search that forgot states says so when the system turns out not to be graded") {
  Counters counters(4, 9, 1, true);
  Bench bench(counters, 2);
  bench.search.may_forget = Search::Forget::states;
  bench.search.small = 10;
  CHECK(bench.explorer.run(bench.search) == Explorer::End::forgot_too_soon);
  CHECK(bench.explorer.run(bench.search) == Explorer::End::finished);
  CHECK(bench.explorer.states() == 10'000);
}

TEST_CASE("counters that wrap form one component, and others none") {
  const bool wrap = GENERATE(false, true);
  Counters counters(3, 4, 1, wrap);
  Bench bench(counters, 1);
  bench.search.records = true;
  bench.explorer.run(bench.search);
  const auto cyclic = on_cycles(bench.explorer.graph(), bench.limits, no_states, all_edges, all_edges);
  CHECK(std::ranges::count(cyclic, true) == (wrap ? 125 : 0));
}

TEST_CASE("components are those of Boost.Graph, each after all that it leads to", "[random][slow]") {
  const Limits limits;
  std::mt19937 random(1);
  for (int round = 0; round < 600; ++round) {
    const StateId size = 1 + (random() % 300);
    const StateId stride = 1 + (random() % size);  // short ones make long paths, and many passes
    const auto closed = [gap = 10 + (random() % 500)](StateId state) { return state % gap == gap - 1; };
    const auto keep = [](const Edge& edge) { return edge.label != 0; };
    std::vector<std::vector<Edge>> edges(size);
    boost::adjacency_list<> plain(size);
    for (std::size_t count = size * (1 + (random() % 4)); count > 0; --count) {
      const StateId from = random() % size;
      const StateId to = (from + size + (random() % (2 * stride + 1)) - stride) % size;
      edges[from].push_back({random() % 20 == 0 ? no_state : to, static_cast<Label>(random() % 10)});
      if (edges[from].back().target != no_state && keep(edges[from].back()) && !closed(from)) {
        boost::add_edge(from, to, plain);
      }
    }
    Graph graph{.edges = {size, limits}, .layered = false};
    std::ranges::copy(edges, graph.edges.begin());
    graph.levels.add(std::array{Range{0, size}});
    std::vector<int> expected(size);
    int left = boost::strong_components(plain, expected.data());

    std::vector<bool> reported(size);
    std::size_t wrong = 0;
    for_each_component(graph, limits, closed, keep, [&](const auto& members, const auto& inside) {
      --left;
      for (const StateId member : members) {
        wrong += reported[member] || expected[member] != expected[members[0]] ? 1 : 0;
        reported[member] = true;
        for (const Edge& edge : closed(member) ? std::span<const Edge>() : edges[member]) {
          const bool counts = edge.target != no_state && keep(edge);
          wrong += inside(edge) != (counts && expected[edge.target] == expected[member]) ? 1 : 0;
          wrong += counts && !inside(edge) && !reported[edge.target] ? 1 : 0;
        }
      }
    });
    CAPTURE(round);
    REQUIRE(wrong == 0);
    REQUIRE(left == 0);
    REQUIRE(!std::ranges::contains(reported, false));
  }
}

TEST_CASE("a search that let earlier levels leave its table can make their steps again", "[threads]") {
  Counters counters(7, 3, 1, false);
  Bench bench(counters, GENERATE(1U, 16U));
  bench.search.may_forget = Search::Forget::index;
  bench.search.small = 10;
  REQUIRE(bench.explorer.run(bench.search) == Explorer::End::finished);
  const Levels& levels = bench.explorer.graph().levels;
  std::atomic<std::size_t> onwards = 0;
  for (std::size_t depth = levels.size() - 1; depth-- > 0;) {
    std::vector<bool> is_next(bench.explorer.number_bound());
    for_each_state(levels[depth + 1], [&](StateId state) { is_next[state] = true; });
    bench.explorer.revisit(depth, levels[depth], [&](StateId, std::span<const Edge> edges) {
      onwards += std::ranges::count_if(edges, [&](const Edge& edge) { return is_next.at(edge.target); });
    });
  }
  CHECK(onwards == 16'384 / 4 * 3 * 7);
  CHECK(bench.explorer.states() == 16'384);
}

TEST_CASE("a search stops at the memory limit") {
  Counters counters(30, 3, 1, false);
  Bench bench(counters, 2, 1);
  CHECK_THROWS_WITH(bench.explorer.run(bench.search), Catch::Matchers::ContainsSubstring("memory limit"));
}

TEST_CASE("columns hold the bits of their states") {
  std::mt19937_64 random(1);
  const std::size_t count = 100;
  std::vector<Word> states(count * 3);
  std::ranges::generate(states, random);
  Columns columns;
  columns.assign(states.data(), count, 3, 192);
  std::size_t wrong = 0;
  for (std::uint32_t bit = 0; bit < 192; ++bit) {
    for (std::size_t state = 0; state < count; ++state) {
      wrong +=
          ((columns.any(state / 64, {&bit, 1}) >> (state % 64)) ^ (states[(state * 3) + (bit / 64)] >> (bit % 64))) &
          1U;
    }
  }
  CHECK(wrong == 0);
}

}  // namespace riffle::search::search_test
