#include "instance/formats/columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <string_view>

namespace riffle::instance {
namespace {

struct Ends {
  std::string_view source;
  std::string_view target;
  bool certain = false;
};

// Of two pairs in one header, the earlier one here names the ends.
constexpr std::array<Ends, 13> known_ends{{
    {"source", "target", true},
    {"from", "to", true},
    {"sourceid", "targetid", true},
    {"sourcenode", "targetnode", true},
    {"fromnode", "tonode", true},
    {"source", "destination"},
    {"origin", "destination"},
    {"src", "dst"},
    {"src", "dest"},
    {"node1", "node2"},
    {"start", "end"},
    {"tail", "head"},
    {"u", "v"},
}};

// Letter case, blanks and punctuation do not tell headers apart.
std::vector<std::string> simplified(std::vector<std::string> cells) {
  for (std::string& cell : cells) {
    std::erase_if(cell, [](unsigned char c) { return c < 0x80 && std::isalnum(c) == 0; });
    for (char& c : cell) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  }
  return cells;
}

std::optional<std::size_t> position(const std::vector<std::string>& names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt : std::optional<std::size_t>(found - names.begin());
}

bool may_hold_weights(const std::string& name) {
  return name == "w" || name == "cost" || name == "length" || name == "distance" || name.contains("weight") ||
         !lang::suggest(name, {"weight"}).empty();
}

}  // namespace

std::optional<Columns> find_ends(const std::vector<std::string>& cells) {
  const std::vector<std::string> names = simplified(cells);
  for (const Ends& ends : known_ends) {
    const auto source = position(names, ends.source);
    const auto target = position(names, ends.target);
    if (source && target) return Columns{.source = *source, .target = *target, .certain = ends.certain};
  }
  return std::nullopt;
}

Columns read_header(const std::vector<std::string>& cells, const lang::Location& where) {
  const std::vector<std::string> names = simplified(cells);
  Columns columns = find_ends(cells).value();
  columns.weight = position(names, "weight");
  columns.type = position(names, "directed") ? position(names, "directed") : position(names, "type");
  for (std::size_t k = 0; k < names.size(); ++k) {
    const bool used = k == columns.source || k == columns.target || k == columns.weight;
    if (used && std::ranges::count(names, names[k]) > 1) {
      throw lang::Error(where, fmt::format("two columns are called '{}'", cells[k]), "rename or remove one");
    }
    if (!columns.weight && may_hold_weights(names[k])) {
      throw lang::Error(where, fmt::format("the column '{}' may or may not hold weights", cells[k]),
                        "call it 'weight' if it does, and otherwise 'ignored'");
    }
  }
  return columns;
}

}  // namespace riffle::instance
