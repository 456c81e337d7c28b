#include "instance/formats/movingai.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <optional>
#include <utility>

#include "instance/limits.hpp"
#include "instance/scanner.hpp"

namespace riffle::instance {
namespace {

constexpr std::string_view ground = ".GS";
constexpr std::string_view obstacles = "@OTW";  // water cannot be entered from the ground

int read_side(Scanner& scanner, const char* what) {
  const int side = scanner.integer();
  if (side < 1 || side > max_board_side) scanner.fail(fmt::format("the {} must be from 1 to {}", what, max_board_side));
  return side;
}

std::pair<int, int> read_map_header(const SourcePtr& source, const Stream<Line>& next) {
  int width = 0;
  int height = 0;
  while (const auto line = next()) {
    Scanner scanner(line->text, line_start(source, line->number));
    const std::string key = scanner.name("");
    if (boost::iequals(key, "type")) continue;
    if (boost::iequals(key, "width") && width == 0) {
      width = read_side(scanner, "width");
    } else if (boost::iequals(key, "height") && height == 0) {
      height = read_side(scanner, "height");
    } else if (!boost::iequals(key, "map") || width == 0 || height == 0) {
      scanner.fail("a map starts with the lines 'type octile', 'height H', 'width W' and 'map'");
    }
    scanner.expect_end();
    if (boost::iequals(key, "map")) return {width, height};
  }
  throw lang::Error({.source = source}, "this map ends before the line 'map'");
}

}  // namespace

Board parse_map(const SourcePtr& source, const Poll& poll) {
  const auto next = filled_lines(source, poll);
  const auto [width, height] = read_map_header(source, next);
  Board board(width, height);
  int y = 0;
  for (; const auto line = next(); ++y) {
    auto where = line_start(source, line->number);
    if (y == height) throw lang::Error(where, fmt::format("the map has more rows than its height, {}", height));
    const std::size_t known =
        std::min(line->text.find_first_not_of(fmt::format("{}{}", ground, obstacles)), line->text.size());
    if (known < line->text.size()) {
      throw lang::Error(locate(source, line->text.data() + known - source->text.data()), "this is no kind of terrain",
                        fmt::format("free cells are any of '{}', and blocked ones any of '{}'", ground, obstacles));
    }
    if (std::ssize(line->text) != width) {
      throw lang::Error(where, fmt::format("this row has {} cells, but the width is {}", line->text.size(), width));
    }
    for (int x = 0; x < width; ++x) {
      if (obstacles.contains(line->text[x])) board.block({x, y});
    }
  }
  if (y < height) {
    throw lang::Error({.source = source}, fmt::format("the map has {} rows, but its height is {}", y, height));
  }
  return board;
}

Tasks parse_scen(const SourcePtr& source, const Poll& poll) {
  Tasks tasks;
  const auto next = filled_lines(source, poll);
  for (auto line = next(); line && tasks.rows.size() <= max_nodes; line = next()) {
    Task task{.where = line_start(source, line->number)};
    Scanner scanner(line->text, task.where);
    if (tasks.rows.empty() && (scanner.accept("version") || scanner.accept("Version"))) {
      const std::string version = scanner.name("");
      if (version != "1" && version != "1.0") scanner.fail("only version 1 of the format can be read");
      continue;
    }
    scanner.integer();  // the bucket
    // Between tabs, the map's name may have blanks.
    const std::string_view rest = scanner.rest();
    const bool tabs = std::ranges::count(rest, '\t') >= 6 && !rest.starts_with('"');
    const std::string map = tabs ? std::string(trimmed(rest.substr(0, rest.find('\t')))) : scanner.name("");
    if (tabs) scanner.expect(map);
    if (!tasks.rows.empty() && map != tasks.map) {
      scanner.fail(fmt::format("this row is for the map '{}', but those above are for '{}'", map, tasks.map));
    }
    tasks.map = map;
    task.width = read_side(scanner, "width");
    task.height = read_side(scanner, "height");
    task.start = {scanner.integer(), scanner.integer()};
    task.goal = {scanner.integer(), scanner.integer()};
    // The length is that of a route with diagonal moves. It must be there, or some other column may be missing.
    if (scanner.at_end()) scanner.fail("this row lacks one of its nine columns");
    scanner.name("");
    scanner.expect_end();
    tasks.rows.push_back(std::move(task));
  }
  if (tasks.rows.empty()) throw lang::Error({.source = source}, "this scenario has no agents");
  return tasks;
}

}  // namespace riffle::instance
