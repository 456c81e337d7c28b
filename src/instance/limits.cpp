#include "instance/limits.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdint>

namespace riffle::instance {
namespace {

std::string spell(double count) {
  if (std::isinf(count)) return "more than 1e+300";
  if (count > 1e15) return fmt::format("about {:.2g}", count);
  return fmt::format("{}", fmt::group_digits(static_cast<std::uint64_t>(count)));
}

}  // namespace

void require_node_count(std::size_t nodes, const lang::Location& where) {
  if (nodes > max_nodes) throw lang::Error(where, fmt::format("a graph may have at most {} nodes", max_nodes));
}

void enforce_limit(double count, double limit, std::string_view things, const lang::Location& where,
                   const std::string& hint) {
  if (count <= limit) return;
  throw lang::Error(
      where, fmt::format("this family has {} {}, and the limit is {}", spell(count), things, spell(limit)), hint);
}

}  // namespace riffle::instance
