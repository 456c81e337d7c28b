#include "instance/board.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <cstdint>
#include <memory>
#include <utility>

#include "lang/text.hpp"

namespace riffle::instance {
namespace {

using eval::Cell;
using Vertex = std::uint32_t;
using Grid = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property,
                                                boost::no_property, Vertex, Vertex>;

// Boost's search goes on while its queue has anything, so this one seems empty once the goal is in it.
class QueueUntil {
 public:
  explicit QueueUntil(Vertex goal) : goal_(goal) {}

  void push(Vertex vertex) {
    found_ |= vertex == goal_;
    queue_.push(vertex);
  }
  void pop() { queue_.pop(); }
  Vertex& top() { return queue_.top(); }
  [[nodiscard]] bool empty() const { return found_ || queue_.empty(); }
  [[nodiscard]] bool found() const { return found_; }

 private:
  boost::queue<Vertex> queue_;
  Vertex goal_;
  bool found_ = false;
};

}  // namespace

bool Board::is_free(Cell cell) const {
  return cell.x >= 0 && cell.x < width_ && cell.y >= 0 && cell.y < height_ && !blocked_[index(cell)];
}

std::vector<Cell> Board::neighbours(Cell cell) const {
  std::vector<Cell> all{{cell.x, cell.y - 1}, {cell.x - 1, cell.y}, {cell.x + 1, cell.y}, {cell.x, cell.y + 1}};
  std::erase_if(all, [&](Cell other) { return !is_free(other); });
  return all;
}

std::vector<eval::Wall> Board::walls_near(const std::vector<std::optional<Cell>>& cells) const {
  Cell least{width_, height_};
  Cell most{-1, -1};
  for (const std::optional<Cell>& cell : cells) {
    if (!cell) continue;
    least = {std::min(least.x, cell->x - 1), std::min(least.y, cell->y - 1)};
    most = {std::max(most.x, cell->x + 1), std::max(most.y, cell->y + 1)};
  }
  std::vector<eval::Wall> walls;
  for (int y = std::max(least.y, 0); y <= std::min(most.y, height_ - 1); ++y) {
    for (int x = std::max(least.x, 0); x <= std::min(most.x, width_ - 1); ++x) {
      if (is_free({x, y})) continue;
      if (!walls.empty() && walls.back().first == Cell{x - walls.back().length, y}) {
        ++walls.back().length;
      } else {
        walls.push_back({.first = {x, y}});
      }
    }
  }
  return walls;
}

std::function<Path(Cell, Cell)> path_finder(const Board& board) {
  std::vector<std::pair<Vertex, Vertex>> moves;
  for (Vertex from = 0; from < board.size(); ++from) {
    if (!board.is_free(board.cell(from))) continue;
    for (const Cell to : board.neighbours(board.cell(from))) moves.emplace_back(from, board.index(to));
  }
  const auto grid = std::make_shared<const Grid>(boost::edges_are_sorted, moves.begin(), moves.end(), board.size());
  return [grid, board](Cell start, Cell goal) {
    std::vector<Vertex> parents(board.size());
    std::vector<boost::default_color_type> colours(board.size(), boost::white_color);
    QueueUntil queue(static_cast<Vertex>(board.index(goal)));
    boost::breadth_first_visit(
        *grid, static_cast<Vertex>(board.index(start)), queue,
        boost::make_bfs_visitor(boost::record_predecessors(parents.data(), boost::on_tree_edge())), colours.data());
    if (!queue.found()) return Path{};
    Path path{goal};
    while (path.back() != start) path.push_back(board.cell(parents[board.index(path.back())]));
    std::ranges::reverse(path);
    return path;
  };
}

std::string chess_name(Cell cell) { return static_cast<char>('a' + cell.x) + std::to_string(cell.y + 1); }

std::string xy_name(Cell cell) { return fmt::format("({},{})", cell.x, cell.y); }

std::optional<Cell> cell_called(const std::string& name) {
  if (name.size() < 2) return std::nullopt;
  const auto number = [&](std::size_t begin, std::size_t end) {
    return int{lang::to_integer<std::uint16_t>(std::string_view(name).substr(begin, end - begin)).value_or(0)};
  };
  // Spelling the cell again rules out all that only looks like its name.
  if (const std::size_t comma = name.find(','); comma != std::string::npos) {
    const Cell cell{number(1, comma), number(comma + 1, name.size() - 1)};
    return xy_name(cell) == name ? std::optional(cell) : std::nullopt;
  }
  const Cell cell{name[0] - 'a', number(1, name.size()) - 1};
  return cell.x >= 0 && cell.x < lettered_columns && chess_name(cell) == name ? std::optional(cell) : std::nullopt;
}

}  // namespace riffle::instance
