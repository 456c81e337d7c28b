#include "lang/diagnostic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/utf.hpp>
#include <cctype>
#include <cerrno>
#include <fstream>
#include <numeric>
#include <system_error>

#include "lang/text.hpp"

namespace riffle::lang {
namespace {

constexpr std::size_t shown_each_side = 100;  // characters around the fault, on a very long line

std::string_view line_of(std::string_view text, std::uint32_t line) {
  for (; line > 1; --line) {
    const std::size_t end = text.find('\n');
    if (end == std::string_view::npos) return {};
    text.remove_prefix(end + 1);
  }
  return text.substr(0, text.find('\n'));
}

// Edits needed to turn one word into the other, ignoring case. Swapping two neighbours is one edit.
// This is the optimal string alignment distance, by the dynamic programme of Wagner and Fischer with three rows kept.
// It takes time |a| |b|.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [&](std::size_t i, std::size_t j) {
    return std::tolower(static_cast<unsigned char>(a[i])) == std::tolower(static_cast<unsigned char>(b[j]));
  };
  std::vector<std::size_t> row(b.size() + 1);
  std::ranges::iota(row, 0);
  std::vector<std::size_t> above = row;
  std::vector<std::size_t> two_above = row;
  for (std::size_t i = 0; i < a.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i + 1;
    for (std::size_t j = 0; j < b.size(); ++j) {
      row[j + 1] = std::min({row[j] + 1, above[j + 1] + 1, above[j] + (same(i, j) ? 0 : 1)});
      if (i > 0 && j > 0 && same(i, j - 1) && same(i - 1, j)) row[j + 1] = std::min(row[j + 1], two_above[j - 1] + 1);
    }
  }
  return row.back();
}

std::string read_bytes(const std::filesystem::path& path, const Location& named_at, std::size_t most_bytes) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  std::array<char, 16384> chunk{};
  while (file) {
    file.read(chunk.data(), chunk.size());
    bytes.append(chunk.data(), static_cast<std::size_t>(file.gcount()));
    if (bytes.size() > most_bytes) {
      throw Error(named_at, fmt::format("'{}' is larger than the limit of {} MB", path.string(), most_bytes >> 20U));
    }
  }
  if (!file.eof()) {
    const std::string reason = std::generic_category().message(errno);
    throw Error(named_at, fmt::format("cannot read '{}': {}", path.string(), reason));
  }
  return bytes;
}

void require_utf8(const std::shared_ptr<Source>& source) {
  namespace utf = boost::locale::utf;
  Location where{source, 1, 1, 1};
  for (auto at = source->text.cbegin(); at != source->text.cend(); ++where.column) {
    const auto start = at;
    const utf::code_point c = utf::utf_traits<char>::decode(at, source->text.cend());
    if (c == utf::illegal || c == utf::incomplete || c == 0) {
      source->text.erase(start, source->text.cend());  // so that the message itself is text
      throw Error(where, "this file is not UTF-8 text", "save it with the encoding UTF-8");
    }
    if (c == '\n') {
      ++where.line;
      where.column = 0;
    }
  }
}

std::string render_all(const std::vector<Diagnostic>& diagnostics) {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) text += (text.empty() ? "" : "\n") + render(diagnostic);
  return text;
}

}  // namespace

Error::Error(const std::string& message, const std::string& hint) : Error(Location{}, message, hint) {}

Error::Error(const Location& where, const std::string& message, const std::string& hint)
    : Error(std::vector<Diagnostic>{{where, message, hint}}) {}

Error::Error(std::vector<Diagnostic> diagnostics)
    : std::runtime_error(render_all(diagnostics)),
      diagnostics_(std::make_shared<const std::vector<Diagnostic>>(std::move(diagnostics))) {}

std::string render(const Diagnostic& diagnostic) {
  const auto& [where, message, hint] = diagnostic;
  if (!where.source || where.line == 0) {
    const std::string file = where.source ? where.source->path.string() + ": " : "";
    return fmt::format("{}error: {}{}{}", file, message, hint.empty() ? "" : "\n  hint: ", hint);
  }
  std::string shown;
  std::size_t indent = 0;
  std::size_t carets = 0;
  std::size_t column = 0;
  for (const char c : line_of(where.source->text, where.line)) {
    if (starts_character(c)) ++column;
    if (column + shown_each_side < where.column || column > where.column + shown_each_side) continue;
    shown += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    if (!starts_character(c)) continue;
    if (column < where.column) {
      ++indent;
    } else if (column < where.column + where.length) {
      ++carets;
    }
  }
  return fmt::format("{}:{}:{}: error: {}\n{:>5} | {}\n      | {}{}{}{}", where.source->path.string(), where.line,
                     where.column, message, where.line, shown, std::string(indent, ' '),
                     std::string(std::max<std::size_t>(carets, 1), '^'), hint.empty() ? "" : " ", hint);
}

std::string suggest(std::string_view typed, const std::vector<std::string>& names) {
  constexpr std::size_t longest_word = 100;
  if (typed.size() > longest_word) return {};
  const std::string* best = nullptr;
  std::size_t least = std::min(typed.size(), std::max<std::size_t>(typed.size() / 3, 1) + 1);
  for (const std::string& name : names) {
    if (name == typed || name.size() > typed.size() + least) continue;
    const std::size_t distance = edit_distance(typed, name);
    if (distance < least) {
      least = distance;
      best = &name;
    }
  }
  return best == nullptr ? std::string() : fmt::format("did you mean '{}'?", *best);
}

std::shared_ptr<const Source> make_source(const std::filesystem::path& path, std::string text) {
  auto source = std::make_shared<Source>(Source{path, std::move(text)});
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (source->text.starts_with(byte_order_mark)) source->text.erase(0, byte_order_mark.size());
  boost::replace_all(source->text, "\r\n", "\n");
  std::ranges::replace(source->text, '\r', '\n');
  require_utf8(source);
  return source;
}

std::shared_ptr<const Source> read_source(const std::filesystem::path& path, const Location& named_at,
                                          std::size_t most_bytes) {
  return make_source(path, read_bytes(path, named_at, most_bytes));
}

}  // namespace riffle::lang
