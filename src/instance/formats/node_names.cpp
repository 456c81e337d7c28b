#include "instance/formats/node_names.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <string_view>

#include "instance/formats/graph_files.hpp"
#include "lang/text.hpp"

namespace riffle::instance {
namespace {

std::string normalised(const std::string& text, decltype(&utf8proc_NFC) form) {
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> result(
      form(reinterpret_cast<const utf8proc_uint8_t*>(text.c_str())), std::free);
  return result ? reinterpret_cast<const char*>(result.get()) : text;
}

// Equal for names that differ only in letter case, in the width of their letters, or in a closing full stop.
std::string likeness(const std::string& name) {
  if (name.size() == 1) return name;  // in a graph drawn by hand, a and A are two nodes
  const std::string text = normalised(name, utf8proc_NFKC_Casefold);
  return text.substr(0, text.find_last_not_of('.') + 1);
}

bool has_grouped_digits(std::string_view name) {
  constexpr std::size_t group = 4;  // with its separator
  const std::size_t head = name.size() % group;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const std::string_view allowed = at % group == head ? ",.' " : "0123456789";
    if (!allowed.contains(name[at])) return false;
  }
  return head > 0 && name.size() > group;
}

bool stands_for_no_value(const std::string& name) {
  constexpr std::array words{"nan", "na", "n/a", "null", "none", "inf", "-inf"};
  return std::ranges::contains(words, likeness(name));
}

void require_unlike(const Spellings& spellings) {
  std::map<std::string, const Spellings::value_type*> seen;
  for (const auto& entry : spellings) {
    const auto found = seen.emplace(likeness(entry.first), &entry).first;
    if (normalised(found->second->first, utf8proc_NFC) == normalised(entry.first, utf8proc_NFC)) continue;
    const auto [earlier, later] =
        std::minmax({found->second, &entry}, [](auto* a, auto* b) { return a->second.line < b->second.line; });
    throw lang::Error(later->second,
                      fmt::format("'{}' may or may not be the node '{}' of line {}", later->first, earlier->first,
                                  earlier->second.line),
                      "spell them alike, or give them names that differ in more than that");
  }
}

}  // namespace

std::string as_it_looks(std::string_view text) {
  const std::string plain = with_plain_blanks(text);
  return !plain.contains('\0') ? normalised(plain, utf8proc_NFC) : plain;
}

std::map<std::string, std::string> node_names(const Spellings& spellings) {
  const auto is_damaged = [](const auto& entry) {
    return has_grouped_digits(entry.first) || stands_for_no_value(entry.first);
  };
  const auto is_number = [&](const auto& entry) { return is_damaged(entry) || to_whole_number(entry.first); };
  const bool numbers = std::ranges::all_of(spellings, is_number) && !std::ranges::all_of(spellings, is_damaged);
  if (const auto damaged = std::ranges::find_if(spellings, is_damaged); numbers && damaged != spellings.end()) {
    throw lang::Error(damaged->second,
                      fmt::format("the other nodes are plain numbers, but '{}' is not", damaged->first),
                      "correct that cell");
  }
  if (!numbers) require_unlike(spellings);
  std::map<std::string, std::string> names;
  for (const auto& [spelling, where] : spellings) {
    names[spelling] = numbers && !lang::to_integer(spelling) ? std::to_string(*to_whole_number(spelling))
                                                             : normalised(spelling, utf8proc_NFC);
  }
  return names;
}

}  // namespace riffle::instance
