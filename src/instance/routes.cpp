// The `routes` setting: all tuples of simple paths on a board.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <memory>
#include <numeric>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "instance/agents.hpp"
#include "instance/board.hpp"
#include "instance/limits.hpp"
#include "instance/requirements.hpp"
#include "instance/scanner.hpp"

namespace riffle::instance {
namespace {

// The private resources that an ending puts around a path. Each is followed by the agent's number.
struct Ending {
  std::string_view name;
  std::string_view before;
  std::string_view after;
  bool cyclic = false;
};

constexpr std::array<Ending, 4> endings{{
    {.name = "open", .before = "in", .after = "out"},
    {.name = "leave", .after = "out"},
    {.name = "park"},
    {.name = "loop", .before = "home", .cyclic = true},
}};

using Tuple = std::vector<std::size_t>;    // for each agent, an index into the paths
using Lengths = std::vector<std::size_t>;  // for each agent, the number of cells in its path
using Pattern = std::u32string;            // a tuple's cells, renamed in order of first appearance

struct Counted {
  Tuple tuple;
  std::uint64_t weight = 1;
};

class Routes {
 public:
  Routes(const lang::Setting& setting, Poll poll) : poll_(std::move(poll)) {
    Scanner scanner(setting);
    const auto number = [&](const char* what, int most) {
      const int value = scanner.integer();
      if (value < 1 || value > most) scanner.fail(fmt::format("the {} must be from 1 to {}", what, most));
      return value;
    };
    agents_ = static_cast<NodeId>(number("number of agents", max_nodes));
    scanner.expect("on");
    const int width = number("width", max_board_side);
    scanner.expect("x");
    board_ = Board(width, number("height", max_board_side));
    scanner.expect("length");
    const int length = number("length", max_board_side * max_board_side);
    const auto* ending = scanner.at_end() ? endings.end() : std::ranges::find(endings, scanner.name(), &Ending::name);
    if (ending == endings.end()) scanner.fail("expected an ending: open, leave, park or loop");
    ending_ = *ending;
    scanner.expect_end();
    list_paths(static_cast<std::size_t>(length), setting.where);
  }

  [[nodiscard]] NodeId agents() const { return agents_; }

  // Tuples that share a start are among these.
  [[nodiscard]] double candidates() const { return std::pow(paths_.size(), static_cast<double>(agents_)); }

  [[nodiscard]] double count() const {
    if (!ending_.before.empty()) return candidates();
    std::vector<double> starting(board_.size());
    for (const Path& path : paths_) ++starting[board_.index(path.front())];
    // ways[k] counts the tuples of k paths with distinct starts among the cells so far.
    std::vector<double> ways(agents_ + 1);
    ways[0] = 1;
    for (const double here : starting) {
      for (NodeId k = agents_; k > 0; --k) ways[k] += ways[k - 1] * here * k;
    }
    return ways[agents_];
  }

  // Fewest cells in all first. If agents are interchangeable, only the ascending ones.
  [[nodiscard]] std::vector<Lengths> all_lengths(bool interchangeable) const {
    std::vector<Lengths> all;
    const auto next = odometer(Lengths(agents_, 1), Lengths(agents_, first_of_length_.size() - 1), interchangeable);
    while (auto lengths = next()) all.push_back(std::move(*lengths));
    std::ranges::stable_sort(all, {}, [](const Lengths& each) { return std::reduce(each.begin(), each.end()); });
    return all;
  }

  [[nodiscard]] Stream<Tuple> tuples(const Lengths& lengths, bool ascending) const {
    Tuple first;
    Tuple end;
    for (const std::size_t length : lengths) {
      first.push_back(first_of_length_[length]);
      end.push_back(first_of_length_[length + 1]);
    }
    return filter(polled(odometer(first, end, ascending), poll_),
                  [this](const Tuple& tuple) { return starts_apart(tuple); });
  }

  // The first tuple of each class that renaming cells, and perhaps permuting agents, makes equal.
  [[nodiscard]] std::vector<Counted> classes(const Lengths& lengths, bool interchangeable) const {
    std::vector<Counted> found;
    std::unordered_map<Pattern, std::size_t> index;
    for (const auto next = tuples(lengths, interchangeable); auto tuple = next();) {
      Pattern least = pattern(*tuple);
      std::uint64_t weight = 1;
      if (interchangeable) {
        const auto length_of = [&](std::size_t path) { return paths_[path].size(); };
        for (; std::ranges::next_permutation(*tuple).found; ++weight) {
          poll_();
          if (std::ranges::is_sorted(*tuple, {}, length_of)) least = std::min(least, pattern(*tuple));
        }
      }
      const auto [entry, added] = index.try_emplace(std::move(least), found.size());
      if (added) found.push_back({.tuple = *tuple, .weight = 0});
      found[entry->second].weight += weight;
    }
    return found;
  }

  [[nodiscard]] eval::Scenario scenario(const Tuple& tuple) const {
    eval::Scenario result;
    const auto add = [&](std::string name, std::optional<eval::Cell> cell) {
      const auto at = std::ranges::find(result.resources, name);
      result.routes.back().actions.push_back({static_cast<eval::ResourceId>(at - result.resources.begin())});
      if (at != result.resources.end()) return;
      result.resources.push_back(std::move(name));
      result.cells.push_back(cell);
    };
    for (NodeId agent = 0; agent < agents_; ++agent) {
      result.routes.push_back({.cyclic = ending_.cyclic});
      if (!ending_.before.empty()) add(fmt::format("{}{}", ending_.before, agent), std::nullopt);
      for (const eval::Cell cell : paths_[tuple[agent]]) {
        add(board_.width() > lettered_columns ? xy_name(cell) : chess_name(cell), cell);
      }
      if (!ending_.after.empty()) add(fmt::format("{}{}", ending_.after, agent), std::nullopt);
    }
    return result;
  }

 private:
  // All lists with first[k] <= list[k] < end[k], in lexicographic order.
  static Stream<Tuple> odometer(const Tuple& first, const Tuple& end, bool ascending) {
    return iterate(first, [=](Tuple& list) {
      std::size_t k = list.size();
      while (k > 0 && ++list[k - 1] == end[k - 1]) --k;
      if (k == 0) return false;
      for (; k < list.size(); ++k) list[k] = ascending ? std::max(first[k], list[k - 1]) : first[k];
      return true;
    });
  }

  void list_paths(std::size_t longest, const lang::Location& where) {
    for (std::size_t start = 0; start < board_.size(); ++start) paths_.push_back({board_.cell(start)});
    for (std::size_t k = 0; k < paths_.size() && paths_[k].size() < longest; ++k) {
      for (const eval::Cell to : board_.neighbours(paths_[k].back())) {
        if (std::ranges::contains(paths_[k], to)) continue;
        Path longer = paths_[k];
        longer.push_back(to);
        paths_.push_back(std::move(longer));
      }
      if (paths_.size() > max_routes) {
        throw lang::Error(where, fmt::format("one agent has more than {} routes here", fmt::group_digits(max_routes)),
                          "take a smaller board or shorter routes");
      }
    }
    for (std::size_t k = 0; k < paths_.size(); ++k) first_of_length_.resize(paths_[k].size() + 1, k);
    first_of_length_.push_back(paths_.size());
  }

  [[nodiscard]] bool starts_apart(const Tuple& tuple) const {
    if (!ending_.before.empty()) return true;
    for (std::size_t p = 0; p < tuple.size(); ++p) {
      for (std::size_t q = 0; q < p; ++q) {
        if (paths_[tuple[p]].front() == paths_[tuple[q]].front()) return false;
      }
    }
    return true;
  }

  [[nodiscard]] Pattern pattern(const Tuple& tuple) const {
    Pattern result;
    Pattern met;
    for (const std::size_t path : tuple) {
      for (const eval::Cell cell : paths_[path]) {
        const auto number = static_cast<char32_t>(board_.index(cell));
        const std::size_t name = std::min(met.find(number), met.size());
        if (name == met.size()) met += number;
        result += static_cast<char32_t>(name);
      }
    }
    return result;
  }

  Poll poll_;
  NodeId agents_ = 0;
  Board board_{0, 0};
  Ending ending_;
  std::vector<Path> paths_;                   // shortest first
  std::vector<std::size_t> first_of_length_;  // indexes the paths; the last entry is their number
};

}  // namespace

Family open_routes(const lang::Program& program, const Request& request, const lang::Setting& setting,
                   const Poll& poll) {
  const auto routes = std::make_shared<const Routes>(setting, poll);
  require_fit(program, request, complete_graph(routes->agents()), setting.where);
  const double count = routes->count();
  if (count == 0)
    throw lang::Error(setting.where, "this family is empty: there are more agents than cells to start in");
  enforce_limit(routes->candidates(), max_route_tuples, "tuples of routes", setting.where,
                "take fewer agents, a smaller board or shorter routes");

  // Equal tuples have equal lengths, so only the classes of one choice of lengths are held at a time.
  const bool reduce = request.reduce;
  const bool interchangeable =
      reduce && !program.dependence.ids && !program.dependence.order && program.roles.size() <= 1;
  auto tuples = flat_map(stream_of(routes->all_lengths(interchangeable)), [=](const Lengths& lengths) {
    if (reduce) return stream_of(routes->classes(lengths, interchangeable));
    return map(routes->tuples(lengths, false), [](Tuple tuple) { return Counted{.tuple = std::move(tuple)}; });
  });
  return {.size = static_cast<std::uint64_t>(count),
          .description = "routes " + setting.value,
          .next = agent_groups(map(std::move(tuples), [routes](const Counted& counted) {
            return WeightedScenario{.scenario = routes->scenario(counted.tuple), .weight = counted.weight};
          }))};
}

}  // namespace riffle::instance
