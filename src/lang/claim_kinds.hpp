// The kinds of claim, with what the parser, the plain judges and the reports all need to know of each.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace riffle::lang {

enum class ClaimKind : std::uint8_t {
  invariant,
  at_end,
  step,
  reachable,
  recoverable,
  terminates,
  no_deadlock,
  message_bound,
  time_bound,
  ltl
};

// Where a claim's condition must be true. Where it is false in one such place, that alone violates the claim.
enum class Demand : std::uint8_t { none, every_state, final_states, every_step };

struct ClaimTraits {
  ClaimKind kind;
  std::string_view keyword;
  const char* name;  // in the JSON report
  Demand demand = Demand::none;
  bool bare = false;  // the keyword says it all, and the name is optional

  [[nodiscard]] constexpr bool binds_state(bool final) const {
    return demand == Demand::every_state || (final && demand == Demand::final_states);
  }
};

inline constexpr auto claim_kinds = std::to_array<ClaimTraits>({
    {ClaimKind::invariant, "invariant", "invariant", Demand::every_state},
    {ClaimKind::at_end, "at_end", "at_end", Demand::final_states},
    {ClaimKind::step, "step", "step", Demand::every_step},
    {ClaimKind::reachable, "reachable", "reachable"},
    {ClaimKind::recoverable, "recoverable", "recoverable"},
    {ClaimKind::terminates, "terminates", "terminates", Demand::none, true},
    {ClaimKind::no_deadlock, "no_deadlock", "no_deadlock", Demand::final_states, true},
    {ClaimKind::message_bound, "bound", "message_bound"},
    {ClaimKind::time_bound, "bound", "time_bound"},
    {ClaimKind::ltl, "ltl", "ltl"},
});
static_assert([] {
  std::size_t row = 0;
  return std::ranges::all_of(claim_kinds,
                             [&](const ClaimTraits& traits) { return static_cast<std::size_t>(traits.kind) == row++; });
}());

constexpr const ClaimTraits& traits_of(ClaimKind kind) { return claim_kinds.at(static_cast<std::size_t>(kind)); }

// The first kind that is written so; null if there is none.
constexpr const ClaimTraits* claim_with_keyword(std::string_view keyword) {
  const auto* found = std::ranges::find(claim_kinds, keyword, &ClaimTraits::keyword);
  return found == claim_kinds.end() ? nullptr : found;
}

enum class Relation : std::uint8_t { at_most, exactly, at_least };  // < and > are folded into the limit

constexpr bool keeps(Relation relation, std::int64_t measure, std::int64_t limit) {
  return measure == limit || relation == (measure < limit ? Relation::at_most : Relation::at_least);
}

}  // namespace riffle::lang
