// Tells which nodes the cells of an edge list mean. It declares none, so a slip in one cell would make a new node.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "lang/diagnostic.hpp"

namespace riffle::instance {

// With plain blanks and in composed form, so that names which look the same are the same.
std::string as_it_looks(std::string_view text);

using Spellings = std::map<std::string, lang::Location>;  // each with its first place

// The name for each spelling: its composed Unicode form, or 2 for 2.0 where all are whole numbers. Throws lang::Error
// for two that look like one name, and for what looks like a damaged number among numbers.
std::map<std::string, std::string> node_names(const Spellings& spellings);

}  // namespace riffle::instance
