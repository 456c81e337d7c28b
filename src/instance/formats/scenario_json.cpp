#include "instance/formats/scenario_json.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstddef>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "instance/board.hpp"
#include "instance/limits.hpp"
#include "instance/scanner.hpp"
#include "lang/json.hpp"

namespace riffle::instance {
namespace {

using Json = nlohmann::json;
using Pointer = Json::json_pointer;

// A JSON file that knows where each of its values stands, so that errors can point there.
class Document {
 public:
  Document(std::shared_ptr<const lang::Source> source, const Poll& poll) : source_(std::move(source)), poll_(poll) {
    std::istringstream input(source_->text);
    try {
      root_ = lang::parse_json<Json>(
          input, source_->text, [&](int /*depth*/, Json::parse_event_t event, const Json& value) {
            poll_();
            track(event, value,
                  static_cast<std::size_t>(input.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in)) - 1);
          });
    } catch (const Json::parse_error& error) {
      const std::string what = error.what();
      throw lang::Error(locate(source_, error.byte - 1), "this is not valid JSON" + what.substr(what.find(": ")),
                        has_extension(source_->path, {".json"})
                            ? ""
                            : "a MovingAI scenario needs the extension .scen, and a solver's output goes with --plan");
    } catch (const Json::out_of_range&) {
      fail(open_, "a number is too large");
    }
  }

  [[nodiscard]] bool has(const Pointer& at) const { return root_.contains(at); }

  // The value at a place that exists.
  const Json& get(const Pointer& at, Json::value_t type, std::string_view expectation) const {
    poll_();
    const Json& value = root_.at(at);
    if (value.type() != type) fail(at, fmt::format("{}, but this is of type {}", expectation, value.type_name()));
    return value;
  }

  [[nodiscard]] int integer(const Pointer& at, int least, int most, std::string_view what) const {
    const Json& value = root_.at(at);
    if (!value.is_number_integer() || value.get<double>() < least || value.get<double>() > most) {
      fail(at, fmt::format("{} must be a whole number from {} to {}", what, least, most));
    }
    return value.get<int>();
  }

  // Demands an object with only the known keys, of which the first `required` must be there.
  void object(const Pointer& at, std::string_view what, const std::vector<std::string>& known,
              std::size_t required) const {
    for (const auto& entry : get(at, Json::value_t::object, fmt::format("{} must be an object", what)).items()) {
      if (std::ranges::contains(known, entry.key())) continue;
      const auto hint = lang::suggest(entry.key(), known);
      fail(at / entry.key(), fmt::format("unknown key '{}'", entry.key()),
           hint.empty() ? fmt::format("the keys of {} are {}", what, fmt::join(known, ", ")) : hint);
    }
    for (std::size_t k = 0; k < required; ++k) {
      if (!has(at / known[k])) fail(at, fmt::format("the key '{}' is missing", known[k]));
    }
  }

  // The length of a list that must not be empty.
  [[nodiscard]] std::size_t list(const Pointer& at, std::string_view what, std::string_view items) const {
    const auto size = get(at, Json::value_t::array, fmt::format("{} must be a list of {}", what, items)).size();
    if (size == 0) fail(at, fmt::format("{} is empty", what));
    return size;
  }

  [[nodiscard]] std::string text(const Pointer& at, std::string_view what) const {
    return get(at, Json::value_t::string, fmt::format("{} must be a string", what)).get<std::string>();
  }

  // The message names the agent that the place belongs to.
  [[noreturn]] void fail(const Pointer& at, const std::string& message, const std::string& hint = {}) const {
    std::string agent;
    for (Pointer part = at; !part.empty() && !part.parent_pointer().empty(); part.pop_back()) {
      if (part.parent_pointer().back() == "agents") agent = fmt::format("agent {}: ", part.back());
    }
    const auto offset = offsets_.find(at.to_string());
    throw lang::Error(locate(source_, offset == offsets_.end() ? 0 : offset->second), agent + message, hint);
  }

 private:
  // Follows the parser, whose last byte read is at `offset`.
  void track(Json::parse_event_t event, const Json& value, std::size_t offset) {
    using Event = Json::parse_event_t;
    if (event == Event::key) {
      key_ = value.get<std::string>();
      const bool added = offsets_.insert_or_assign((open_ / key_).to_string(), start_of(value, offset)).second;
      if (!added) fail(open_ / key_, fmt::format("duplicate key '{}'", key_));
    } else if (event == Event::object_end || event == Event::array_end) {
      next_index_.pop_back();
      if (!open_.empty()) open_.pop_back();
    } else {
      Pointer at = open_;
      if (!next_index_.empty()) at /= next_index_.back() ? std::to_string((*next_index_.back())++) : key_;
      offsets_.emplace(at.to_string(), start_of(value, offset));
      if (event == Event::value) return;
      if (next_index_.size() == max_nesting) fail(at, fmt::format("this is nested more than {} deep", max_nesting));
      open_ = at;
      next_index_.push_back(event == Event::array_start ? std::optional<std::size_t>(0) : std::nullopt);
    }
  }

  [[nodiscard]] std::size_t start_of(const Json& value, std::size_t last) const {
    return value.is_string() ? source_->text.rfind('"', last - 1) : last - (value.is_number() && last > 0 ? 1 : 0);
  }

  std::shared_ptr<const lang::Source> source_;
  const Poll& poll_;
  Json root_;
  std::map<std::string, std::size_t> offsets_;
  Pointer open_;                                        // the innermost list or object being parsed
  std::vector<std::optional<std::size_t>> next_index_;  // of each open list; nothing for an object
  std::string key_;
};

using ResourceNumbers = std::map<std::string, eval::ResourceId>;

void check_format(const Document& document, const Pointer& at) {
  if (document.has(at / "format") && document.integer(at / "format", 1, 1'000'000, "the format") != 1) {
    document.fail(at / "format", "this version of Riffle reads only format 1");
  }
}

eval::Route read_route(const Document& document, const Pointer& agent, ResourceNumbers& numbers) {
  document.object(agent, "an agent", {"route", "cyclic"}, 1);
  eval::Route route;
  if (document.has(agent / "cyclic")) {
    route.cyclic = document.get(agent / "cyclic", Json::value_t::boolean, "'cyclic' must be true or false").get<bool>();
  }
  for (std::size_t k = 0, length = document.list(agent / "route", "the route", "actions"); k < length; ++k) {
    const Pointer action = agent / "route" / k;
    const auto size = document.list(action, fmt::format("action {}", k), R"(resources, such as ["a1"])");
    std::set<eval::ResourceId> resources;
    for (std::size_t r = 0; r < size; ++r) {
      const auto name = document.text(action / r, "a resource");
      if (name.empty()) document.fail(action / r, "a resource has an empty name");
      resources.insert(numbers.emplace(name, numbers.size()).first->second);
    }
    route.actions.emplace_back(resources.begin(), resources.end());
  }
  return route;
}

eval::Cell read_cell(const Document& document, const Pointer& at, const Board& board) {
  if (document.list(at, "a cell", "two numbers") != 2) document.fail(at, "a cell must be [x, y]");
  return {.x = document.integer(at / 0, 0, board.width() - 1, "x"),
          .y = document.integer(at / 1, 0, board.height() - 1, "y")};
}

void read_board(const Document& document, const Pointer& at, const ResourceNumbers& numbers, eval::Scenario& scenario) {
  document.object(at, "the board", {"width", "height", "cells", "walls"}, 2);
  const int width = document.integer(at / "width", 1, max_board_side, "the width");
  Board board(width, document.integer(at / "height", 1, max_board_side, "the height"));
  for (const std::string& name : scenario.resources) {
    const std::optional<eval::Cell> cell = cell_called(name);
    scenario.cells.push_back(cell && board.is_free(*cell) ? cell : std::nullopt);
  }
  if (document.has(at / "cells")) {
    for (const auto& entry : document.get(at / "cells", Json::value_t::object, "'cells' must be an object").items()) {
      const eval::Cell cell = read_cell(document, at / "cells" / entry.key(), board);
      if (const auto found = numbers.find(entry.key()); found != numbers.end()) scenario.cells[found->second] = cell;
    }
  }
  if (!document.has(at / "walls")) return;
  const std::size_t walls = document.get(at / "walls", Json::value_t::array, "'walls' must be a list of cells").size();
  for (std::size_t k = 0; k < walls; ++k) board.block(read_cell(document, at / "walls" / k, board));
  for (std::size_t r = 0; r < scenario.cells.size(); ++r) {
    if (scenario.cells[r] && !board.is_free(*scenario.cells[r])) {
      document.fail(at / "walls", fmt::format("a wall lies on the resource '{}'", scenario.resources[r]));
    }
  }
  scenario.walls = board.walls_near(scenario.cells);
}

eval::Scenario read_scenario(const Document& document, const Pointer& at, const std::string& default_name) {
  document.object(at, "a scenario", {"agents", "name", "description", "board", "format"}, 1);
  check_format(document, at);
  eval::Scenario scenario{.name = document.has(at / "name") ? document.text(at / "name", "the name") : default_name};
  if (document.has(at / "description")) std::ignore = document.text(at / "description", "the description");

  const auto agents = document.list(at / "agents", "'agents'", "agents");
  if (agents > max_nodes) document.fail(at / "agents", fmt::format("there may be at most {} agents", max_nodes));
  ResourceNumbers numbers;
  for (std::size_t p = 0; p < agents; ++p) scenario.routes.push_back(read_route(document, at / "agents" / p, numbers));
  scenario.resources.resize(numbers.size());
  for (const auto& [name, number] : numbers) scenario.resources[number] = name;

  std::map<eval::ResourceId, std::size_t> starters;
  for (std::size_t p = 0; p < agents; ++p) {
    for (const auto resource : scenario.routes[p].actions.front()) {
      if (const auto [entry, added] = starters.emplace(resource, p); !added) {
        document.fail(
            at / "agents" / p / "route" / 0,
            fmt::format("shared start: agent {} also starts in '{}'", entry->second, scenario.resources[resource]),
            "an agent holds its first action's resources from the start, so begin the routes apart");
      }
    }
  }
  if (document.has(at / "board")) read_board(document, at / "board", numbers, scenario);
  return scenario;
}

}  // namespace

std::vector<eval::Scenario> parse_scenarios(const SourcePtr& source, const Poll& poll) {
  const Document document(source, poll);
  const std::string stem = source->path.stem().string();
  const Pointer root;
  const Pointer list = root / "scenarios";
  if (!document.has(list)) return {read_scenario(document, root, stem)};
  document.object(root, "a list of scenarios", {"scenarios", "note", "format"}, 1);
  check_format(document, root);
  std::vector<eval::Scenario> scenarios;
  std::set<std::string> names;
  for (std::size_t k = 0, size = document.list(list, "'scenarios'", "scenarios"); k < size; ++k) {
    const auto& name = scenarios.emplace_back(read_scenario(document, list / k, fmt::format("{}-{}", stem, k))).name;
    if (!names.insert(name).second) document.fail(list / k, fmt::format("two scenarios are called '{}'", name));
  }
  return scenarios;
}

}  // namespace riffle::instance
