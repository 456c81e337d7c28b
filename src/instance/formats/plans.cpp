#include "instance/formats/plans.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <map>
#include <optional>
#include <utility>

#include "instance/limits.hpp"
#include "instance/scanner.hpp"
#include "lang/text.hpp"

namespace riffle::instance {
namespace {

class PlanReader {
 public:
  PlanReader(const SourcePtr& source, const Board& board, const Poll& poll)
      : source_(source), board_(board), next_(filled_lines(source, poll)) {}

  std::vector<PlannedPath> read() && {
    const std::optional<Line> first = next_();
    if (!first) throw lang::Error({.source = source_}, "this plan is empty", "the solver may have found none");
    first->text.starts_with("Agent") ? read_by_agent(first) : read_by_moment(first);
    return std::move(paths_);
  }

 private:
  [[nodiscard]] Scanner scan(const Line& line) const { return {line.text, line_start(source_, line.number)}; }

  void read_by_agent(std::optional<Line> line) {
    for (; line; line = next_()) {
      Scanner scanner = scan(*line);
      const std::size_t agent = paths_.size();
      scanner.expect("Agent");
      expect_number(scanner, agent, "agent");
      do {
        const auto [row, column] = read_pair(scanner);
        extend(agent, {.x = column, .y = row}, scanner);
      } while (scanner.accept("->") && !scanner.at_end());
      scanner.expect_end();
    }
  }

  void read_by_moment(std::optional<Line> line) {
    std::map<std::string_view, std::size_t> stated;
    for (; line && line->text != "solution="; line = next_()) {
      if (!line->text.contains('=')) {
        scan(*line).fail("this is not a plan as EECBS or LaCAM writes it",
                         "one starts with 'Agent 0: (1,0)->', and the other with 'agents=2'");
      }
      if (line->text == "solved=0") scan(*line).fail("the solver found no plan");
      for (const std::string_view key : {"agents=", "makespan="}) {
        if (const auto number = lang::to_integer<std::size_t>(line->text.substr(line->text.find('=') + 1));
            number && line->text.starts_with(key)) {
          stated[key] = *number;
        }
      }
    }
    std::size_t moment = 0;
    for (; (line = next_()); ++moment) {
      Scanner scanner = scan(*line);
      expect_number(scanner, moment, "moment");
      std::size_t agent = 0;
      do {
        if (moment > 0 && agent == paths_.size()) scanner.fail("this line has more agents than the first");
        const auto [x, y] = read_pair(scanner);
        extend(agent++, {.x = x, .y = y}, scanner);
      } while (scanner.accept(",") && !scanner.at_end());
      scanner.expect_end();
      if (agent < paths_.size()) scanner.fail("this line has fewer agents than the first");
    }
    if (paths_.empty()) {
      throw lang::Error({.source = source_}, "this plan has no lines after 'solution='",
                        "LaCAM leaves them out under --log_short");
    }
    for (const auto& [key, found] : {std::pair("agents=", paths_.size()), std::pair("makespan=", moment - 1)}) {
      if (stated.contains(key) && stated[key] > found) {
        throw lang::Error({.source = source_},
                          fmt::format("this plan says {}{}, but its lines give {}", key, stated[key], found),
                          "the file may have been cut short");
      }
    }
  }

  static void expect_number(Scanner& scanner, std::size_t number, const char* what) {
    if (std::cmp_not_equal(scanner.integer(), number)) scanner.fail(fmt::format("expected {} {}", what, number));
    scanner.expect(":");
  }

  static std::pair<int, int> read_pair(Scanner& scanner) {
    scanner.expect("(");
    const int first = scanner.integer();
    scanner.expect(",");
    const int second = scanner.integer();
    scanner.expect(")");
    return {first, second};
  }

  void extend(std::size_t agent, eval::Cell cell, const Scanner& scanner) {
    if (agent == max_nodes) scanner.fail(fmt::format("there may be at most {} agents", max_nodes));
    if (agent == paths_.size()) paths_.push_back({.where = scanner.place()});
    Path& path = paths_[agent].cells;
    if (!path.empty() && path.back() == cell) return;
    if (!board_.is_free(cell)) {
      scanner.fail(fmt::format("agent {} is at {}, which is not a free cell of the map", agent, xy_name(cell)),
                   "the plan may be for another map");
    }
    if (!path.empty() && std::abs(cell.x - path.back().x) + std::abs(cell.y - path.back().y) > 1) {
      scanner.fail(fmt::format("agent {} jumps from {} to {}", agent, xy_name(path.back()), xy_name(cell)),
                   "a move goes to one of the four neighbouring cells");
    }
    path.push_back(cell);
  }

  const SourcePtr& source_;
  const Board& board_;
  Stream<Line> next_;
  std::vector<PlannedPath> paths_;
};

}  // namespace

std::vector<PlannedPath> parse_plan(const SourcePtr& source, const Board& board, const Poll& poll) {
  return PlanReader(source, board, poll).read();
}

}  // namespace riffle::instance
