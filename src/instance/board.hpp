// A grid of free and blocked cells, the names of its cells, and shortest paths across it.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "eval/instance.hpp"

namespace riffle::eval {
inline bool operator==(Cell a, Cell b) { return a.x == b.x && a.y == b.y; }
}  // namespace riffle::eval

namespace riffle::instance {

using Path = std::vector<eval::Cell>;

class Board {
 public:
  Board(int width, int height) : width_(width), height_(height), blocked_(index({0, height})) {}

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int height() const { return height_; }

  // Cells are numbered row by row.
  [[nodiscard]] std::size_t size() const { return blocked_.size(); }
  [[nodiscard]] std::size_t index(eval::Cell cell) const { return static_cast<std::size_t>(cell.y) * width_ + cell.x; }
  [[nodiscard]] eval::Cell cell(std::size_t index) const {
    return {.x = static_cast<int>(index % width_), .y = static_cast<int>(index / width_)};
  }

  [[nodiscard]] bool is_free(eval::Cell cell) const;  // a cell outside is not
  void block(eval::Cell cell) { blocked_[index(cell)] = true; }

  // The free ones of the four, in the order of their numbers.
  [[nodiscard]] std::vector<eval::Cell> neighbours(eval::Cell cell) const;

  // The walls in the rectangle around these cells, and one cell beyond it.
  [[nodiscard]] std::vector<eval::Wall> walls_near(const std::vector<std::optional<eval::Cell>>& cells) const;

 private:
  int width_;
  int height_;
  std::vector<bool> blocked_;
};

// Gives a shortest path between two free cells, always the same one, or an empty path if there is none.
std::function<Path(eval::Cell start, eval::Cell goal)> path_finder(const Board& board);

// As in chess, "a1" is the cell (0, 0) and "b3" is (1, 2). Only so many columns have a letter.
inline constexpr int lettered_columns = 26;
std::string chess_name(eval::Cell cell);
std::string xy_name(eval::Cell cell);                            // such as "(1,2)"
std::optional<eval::Cell> cell_called(const std::string& name);  // by either kind of name

}  // namespace riffle::instance
