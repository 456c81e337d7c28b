#include "report/html/plot.hpp"

#include <algorithm>

namespace riffle::report {
namespace {

constexpr double left = 70;
constexpr double column = 56;
constexpr double top = 22;
constexpr double base = 132;

// Under an exact bound, the extreme that misses it.
std::int64_t worst(lang::Relation relation, std::int64_t limit, const verify::Span& span) {
  const bool low = relation == lang::Relation::at_least || (relation == lang::Relation::exactly && span.max <= limit);
  return low && span.min != verify::unbounded ? span.min : span.max;
}

}  // namespace

Drawing plot_bound(const lang::Claim& claim, const std::map<verify::Row, verify::Span>& table) {
  std::int64_t highest = 1;
  for (const auto& [row, span] : table) {
    const std::int64_t value = worst(claim.relation, row.limit, span);
    highest = std::max({highest, row.limit, value == verify::unbounded ? row.limit * 2 : value});
  }
  const auto y = [&](std::int64_t value) {
    return base - (base - top) * std::clamp<std::int64_t>(value, 0, highest) / highest;
  };
  const double right = left + column * table.size();
  Markup body = line({left, base}, {right, base}, "axis");
  body += label({left - 6, base + 16}, "small faint end", claim.uses_diameter ? "diameter" : "nodes");
  body += label({left - 6, base + 31}, "small faint end", "bound");
  body += label({left - 6, (top + base) / 2}, "small faint end", "worst");
  body += label({left - 6, (top + base) / 2 + 13}, "small faint end",
                claim.kind == lang::ClaimKind::time_bound ? "time" : fmt::format("{}s", lang::unit_of(claim.kind)));
  double x = left + column / 2;
  for (const auto& [row, span] : table) {
    const std::int64_t value = worst(claim.relation, row.limit, span);
    const bool kept = lang::keeps(claim.relation, value, row.limit);
    body += markup("<g class='column {}'>{}{}{}{}{}</g>\n", kept ? "kept" : "broken",
                   box({x - 15, y(value)}, {30, base - y(value)}, "solid"),
                   line({x - 23, y(row.limit)}, {x + 23, y(row.limit)}, "limit"),
                   label({x, y(value) - 5}, "worst strong tinted middle halo",
                         value == verify::unbounded ? "∞" : std::to_string(value)),
                   label({x, base + 16}, "small middle", std::to_string(row.key)),
                   label({x, base + 31}, "bound small middle", std::to_string(row.limit)));
    x += column;
  }
  return {{right + 8, base + 38}, body};
}

}  // namespace riffle::report
