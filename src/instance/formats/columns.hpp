// What the columns of an edge list mean, as its header tells.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "lang/diagnostic.hpp"

namespace riffle::instance {

struct Columns {
  std::size_t source = 0;
  std::size_t target = 1;
  std::optional<std::size_t> weight;
  std::optional<std::size_t> type;  // "Directed" or "Undirected", as Gephi writes; or true or false
  bool certain = true;              // if not, the headers of the two ends are also likely names of nodes
};

// Nothing unless two of the cells name the ends of an edge. Only the two ends are filled in.
std::optional<Columns> find_ends(const std::vector<std::string>& cells);

// For a row in which find_ends succeeds. Throws lang::Error if it can be read in two ways.
Columns read_header(const std::vector<std::string>& cells, const lang::Location& where);

}  // namespace riffle::instance
