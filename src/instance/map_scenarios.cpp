#include "instance/map_scenarios.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <unordered_map>
#include <utility>

#include "instance/formats/movingai.hpp"
#include "instance/formats/plans.hpp"
#include "instance/limits.hpp"

namespace riffle::instance {
namespace {

namespace fs = std::filesystem;

// The benchmarks come as one folder of scenarios and one of maps, and a scenario may name folders that are not there.
fs::path find_map(const fs::path& scenario, const Tasks& tasks) {
  std::string written = tasks.map;
  std::ranges::replace(written, '\\', '/');
  const fs::path name = fs::path(written).filename();
  const fs::path folder = scenario.parent_path();
  for (const fs::path& place : {folder / written, folder / name, folder / ".." / name, folder / "../maps" / name,
                                folder / "../mapf-map" / name}) {
    if (std::error_code unreadable; fs::is_regular_file(place, unreadable)) return place;
  }
  throw lang::Error(tasks.rows.front().where, fmt::format("cannot find the map '{}'", tasks.map),
                    "put it beside the scenario, or in the folder above");
}

void require_on(const Board& board, const Task& task) {
  if (task.width != board.width() || task.height != board.height()) {
    throw lang::Error(task.where, fmt::format("this row is for a map {} wide and {} high, but the map is {} by {}",
                                              task.width, task.height, board.width(), board.height()));
  }
  for (const auto& [cell, what] : {std::pair(task.start, "start"), std::pair(task.goal, "goal")}) {
    if (!board.is_free(cell)) {
      throw lang::Error(task.where, fmt::format("the {} {} is not a free cell of the map", what, xy_name(cell)));
    }
  }
}

std::vector<PlannedPath> shortest_paths(const Board& board, std::span<const Task> tasks, const Poll& poll) {
  const auto find_path = path_finder(board);
  std::vector<PlannedPath> paths;
  for (const Task& task : tasks) {
    poll();
    if (paths.emplace_back(PlannedPath{find_path(task.start, task.goal), task.where}).cells.empty()) {
      throw lang::Error(task.where,
                        fmt::format("no route leads from {} to {}", xy_name(task.start), xy_name(task.goal)));
    }
  }
  return paths;
}

void require_solves(const PlannedPath& path, std::size_t agent, const Task& task) {
  if (path.cells.front() == task.start && path.cells.back() == task.goal) return;
  throw lang::Error(
      path.where,
      fmt::format("agent {} goes from {} to {}, but in the scenario from {} to {}", agent, xy_name(path.cells.front()),
                  xy_name(path.cells.back()), xy_name(task.start), xy_name(task.goal)),
      "to take the plan as it is, give the .map in place of the .scen");
}

void require_distinct_starts(const std::vector<PlannedPath>& paths) {
  for (auto path = paths.begin(); path != paths.end(); ++path) {
    const auto start_of = [](const PlannedPath& each) { return each.cells.front(); };
    if (const auto other = std::ranges::find(paths.begin(), path, start_of(*path), start_of); other != path) {
      throw lang::Error(path->where,
                        fmt::format("shared start: agents {} and {} both start in {}", other - paths.begin(),
                                    path - paths.begin(), xy_name(start_of(*path))));
    }
  }
}

Range choose_agents(const MapRequest& request, std::size_t available, const fs::path& file) {
  const auto most = static_cast<int>(available);
  const Range agents = request.agents.value_or(Range{most, most});
  const lang::Location& where = request.agents ? request.agents_at : request.where;
  if (agents.low < 1 || agents.high > max_nodes) {
    throw lang::Error(where, fmt::format("there must be from 1 to {} agents", max_nodes),
                      request.agents ? "" : "take the first K rows with '--agents K', or 'agents K' in the spec");
  }
  if (agents.high > most) {
    throw lang::Error(where, fmt::format("'{}' has only {} of the {} agents", file.string(), most, agents.high));
  }
  return agents;
}

eval::Scenario make_scenario(std::string name, const Board& board, std::span<const PlannedPath> paths) {
  eval::Scenario scenario{.name = std::move(name)};
  std::unordered_map<std::size_t, eval::ResourceId> numbers;
  for (const PlannedPath& path : paths) {
    eval::Route& route = scenario.routes.emplace_back();
    for (const eval::Cell cell : path.cells) {
      const auto [entry, added] = numbers.try_emplace(board.index(cell), numbers.size());
      route.actions.push_back({entry->second});
      if (!added) continue;
      scenario.resources.push_back(xy_name(cell));
      scenario.cells.emplace_back(cell);
    }
  }
  scenario.walls = board.walls_near(scenario.cells);
  // A map's rows count from the top, and a picture's from the bottom.
  for (auto& cell : scenario.cells) cell->y = board.height() - 1 - cell->y;
  for (auto& wall : scenario.walls) wall.first.y = board.height() - 1 - wall.first.y;
  return scenario;
}

std::string name_of(const MapRequest& request, Range agents) {
  return fmt::format("{}, {}{} agent{}{}", request.file.stem().string(), agents.low,
                     agents.high > agents.low ? fmt::format("..{}", agents.high) : "", agents.high > 1 ? "s" : "",
                     request.plan ? ", plan " + request.plan->filename().string() : "");
}

}  // namespace

MapScenarios open_map_scenarios(const MapRequest& request, const Poll& poll) {
  std::vector sources{lang::read_source(request.file, request.where)};
  std::vector<Task> tasks;
  if (has_extension(request.file, {".scen"})) {
    Tasks scen = parse_scen(sources.back(), poll);
    sources.push_back(lang::read_source(find_map(request.file, scen), scen.rows.front().where));
    tasks = std::move(scen.rows);
  } else if (!request.plan) {
    throw lang::Error(request.where, "a map alone has no agents", "give a .scen that names it, or add a plan");
  }
  const Board board = parse_map(sources.back(), poll);

  std::vector<PlannedPath> paths;
  if (request.plan) {
    sources.push_back(lang::read_source(*request.plan, request.plan_at));
    paths = parse_plan(sources.back(), board, poll);
  }
  const Range agents = request.plan ? choose_agents(request, paths.size(), *request.plan)
                                    : choose_agents(request, tasks.size(), request.file);
  const auto count = static_cast<std::size_t>(agents.high);
  if (!tasks.empty() && tasks.size() < count) {
    throw lang::Error(paths[tasks.size()].where, fmt::format("the scenario has no row for agent {}", tasks.size()));
  }
  tasks.resize(std::min(tasks.size(), count));
  for (std::size_t agent = 0; agent < tasks.size(); ++agent) {
    require_on(board, tasks[agent]);
    if (request.plan) require_solves(paths[agent], agent, tasks[agent]);
  }
  if (!request.plan) paths = shortest_paths(board, tasks, poll);
  paths.resize(count);
  require_distinct_starts(paths);

  const auto first = [request, board, paths = std::move(paths)](int k) {
    return make_scenario(name_of(request, {k, k}), board, std::span(paths).first(k));
  };
  return {.agents = agents,
          .description = "scenario " + name_of(request, agents),
          .next = map(iterate(agents.low, [agents](int& k) { return ++k <= agents.high; }), first),
          .sources = std::move(sources)};
}

}  // namespace riffle::instance
