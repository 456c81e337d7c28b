// The `scenario` setting, with `agents` and `plan`: which files it names, and the family that they give.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "instance/agents.hpp"
#include "instance/formats/scenario_json.hpp"
#include "instance/map_scenarios.hpp"
#include "instance/requirements.hpp"
#include "instance/scanner.hpp"

namespace riffle::instance {
namespace {

bool is_on_map(const std::string& path) { return has_extension(path, {".scen", ".map"}); }

struct Choice {
  std::string path;
  std::optional<std::string> name;  // of one scenario in a JSON file
  MapRequest on_map;
};

void read_agents(Scanner& scanner, MapRequest& request) {
  request.agents = scanner.range();
  request.agents_at = scanner.place();
}

void set_plan(const std::string& path, const lang::Location& where, MapRequest& request) {
  request.plan = resolve_path(path, where);
  request.plan_at = where;
}

Choice parse_quoted_choice(Scanner& scanner) {
  Choice choice{.path = scanner.name()};
  if (!is_on_map(choice.path) && !scanner.at_end()) choice.name = scanner.name("");
  while (is_on_map(choice.path)) {
    if (!choice.on_map.agents && scanner.accept("agents")) {
      read_agents(scanner, choice.on_map);
    } else if (!choice.on_map.plan && scanner.accept("plan")) {
      const std::string path = scanner.name("");
      set_plan(path, scanner.place(), choice.on_map);
    } else {
      if (!scanner.at_end()) scanner.fail("expected 'agents K' or 'plan \"FILE\"', each at most once");
      break;
    }
  }
  scanner.expect_end();
  return choice;
}

Choice parse_choice(const lang::Setting& setting) {
  if (Scanner scanner(setting); scanner.at_end() || scanner.sees("\"")) return parse_quoted_choice(scanner);
  std::error_code unreadable;
  const auto mark = setting.value.rfind('#');
  if (mark == std::string::npos || std::filesystem::exists(resolve_path(setting.value, setting.where), unreadable)) {
    return {.path = setting.value};
  }
  return {.path = setting.value.substr(0, mark), .name = setting.value.substr(mark + 1)};
}

// An option replaces that part of the `scenario` line. Another line of the check may only add to it.
void apply_settings(const Request& request, MapRequest& on_map) {
  const auto scan = [](const lang::Setting& setting, bool given) {
    if (given && setting.where.source) {
      throw lang::Error(setting.where, fmt::format("'{}' is given twice", setting.key), "keep one of them");
    }
    return Scanner(setting);
  };
  if (request.agents) {
    Scanner scanner = scan(*request.agents, on_map.agents.has_value());
    read_agents(scanner, on_map);
    scanner.expect_end();
  }
  if (request.plan) {
    Scanner scanner = scan(*request.plan, on_map.plan.has_value());
    const bool quoted = scanner.sees("\"");
    set_plan(quoted ? scanner.name() : request.plan->value, request.plan->where, on_map);
    if (quoted) scanner.expect_end();
  }
}

void keep_only(std::vector<eval::Scenario>& scenarios, const std::string& name, const lang::Location& where) {
  std::vector<std::string> names(scenarios.size());
  std::ranges::transform(scenarios, names.begin(), &eval::Scenario::name);
  std::erase_if(scenarios, [&](const eval::Scenario& scenario) { return scenario.name != name; });
  if (!scenarios.empty()) return;
  const auto hint = lang::suggest(name, names);
  throw lang::Error(where, fmt::format("no scenario is called '{}'", name),
                    hint.empty() ? fmt::format("the file has {}", fmt::join(names, ", ")) : hint);
}

std::pair<std::size_t, std::size_t> size_of(const eval::Scenario& scenario) {
  std::size_t actions = 0;
  for (const auto& route : scenario.routes) actions += route.actions.size();
  return {scenario.routes.size(), actions};
}

Stream<Group> groups_of(Stream<eval::Scenario> scenarios) {
  return agent_groups(map(std::move(scenarios), [](eval::Scenario each) { return WeightedScenario{std::move(each)}; }));
}

}  // namespace

void refuse_map_settings(const Request& request) {
  if (const auto& setting = request.agents ? request.agents : request.plan) {
    throw lang::Error(setting->where,
                      fmt::format("'{}' needs a scenario that is a MovingAI .scen or .map", setting->key));
  }
}

Family open_scenarios(const lang::Program& program, const Request& request, const lang::Setting& setting,
                      const Poll& poll) {
  Choice choice = parse_choice(setting);
  const auto path = resolve_path(choice.path, setting.where);
  const auto require_room = [&](std::size_t agents) {
    poll();
    require_fit(program, request, complete_graph(static_cast<NodeId>(agents)), setting.where);
  };
  if (is_on_map(choice.path) && !choice.name) {
    choice.on_map.file = path;
    choice.on_map.where = setting.where;
    apply_settings(request, choice.on_map);
    MapScenarios found = open_map_scenarios(choice.on_map, poll);
    for (int agents = found.agents.low; agents <= found.agents.high; ++agents) require_room(agents);
    return {.size = static_cast<std::uint64_t>(found.agents.high - found.agents.low + 1),
            .description = found.description,
            .named = found.agents.low == found.agents.high,
            .next = groups_of(std::move(found.next)),
            .sources = found.sources};
  }

  refuse_map_settings(request);
  const auto source = lang::read_source(path, setting.where);
  auto scenarios = parse_scenarios(source, poll);
  if (choice.name) keep_only(scenarios, *choice.name, setting.where);
  std::ranges::stable_sort(scenarios, {}, size_of);
  for (const auto& scenario : scenarios) require_room(scenario.routes.size());
  const bool named = scenarios.size() == 1;
  return {.size = scenarios.size(),
          .description = named ? "scenario " + scenarios.front().name : "the scenarios of " + choice.path,
          .named = named,
          .next = groups_of(stream_of(std::move(scenarios))),
          .sources = {source}};
}

}  // namespace riffle::instance
