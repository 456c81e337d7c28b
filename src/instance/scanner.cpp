#include "instance/scanner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <charconv>
#include <cstdint>
#include <iomanip>
#include <sstream>

#include "lang/text.hpp"

namespace riffle::instance {
namespace {

constexpr std::string_view blanks = " \t\r\n";

lang::Location after(lang::Location where, std::string_view text) {
  if (const auto newline = text.rfind('\n'); newline != std::string_view::npos) {
    where.line += static_cast<std::uint32_t>(std::ranges::count(text, '\n'));
    where.column = 1;
    text.remove_prefix(newline + 1);
  }
  where.column += lang::count_characters(text);
  return where;
}

}  // namespace

void Scanner::start_token() {
  at_ = std::min(text_.find_first_not_of(blanks, at_), text_.size());
  where_ = after(std::move(where_), text_.substr(token_, at_ - token_));
  token_ = at_;
}

bool Scanner::at_end() {
  start_token();
  return at_ == text_.size();
}

bool Scanner::sees(std::string_view token) { return rest().starts_with(token); }

std::string_view Scanner::rest() {
  start_token();
  return text_.substr(at_);
}

bool Scanner::accept(std::string_view token) {
  if (!sees(token)) return false;
  at_ += token.size();
  return true;
}

void Scanner::expect(std::string_view token) {
  if (!accept(token)) expected(fmt::format("'{}'", token));
}

void Scanner::expect_end() {
  if (!at_end()) expected("nothing more");
}

int Scanner::integer() {
  start_token();
  int value = 0;
  const auto [end, error] = std::from_chars(text_.data() + at_, text_.data() + text_.size(), value);
  if (error == std::errc::invalid_argument) expected("a whole number");
  at_ = static_cast<std::size_t>(end - text_.data());
  if (error != std::errc{}) fail("this number does not fit in 32 bits");
  return value;
}

Range Scanner::range() {
  const int low = integer();
  const int high = accept("..") ? integer() : low;
  if (high < low) fail(fmt::format("the range {}..{} is empty", low, high), "put the smaller number first");
  return {.low = low, .high = high};
}

std::string Scanner::name(std::string_view stops) {
  std::string result;
  if (accept("\"")) {
    for (; at_ < text_.size() && text_[at_] != '"'; ++at_) {
      if (text_[at_] == '\\' && at_ + 1 < text_.size()) ++at_;
      result += text_[at_];
    }
    if (at_ == text_.size()) fail("this quote is never closed");
    ++at_;
  } else {
    const auto ends = [&](char c) { return blanks.contains(c) || stops.contains(c); };
    while (at_ < text_.size() && !ends(text_[at_])) result += text_[at_++];
  }
  if (result.empty()) expected("a name");
  return result;
}

std::string_view Scanner::text(std::optional<std::string_view> stop) {
  std::string_view result = rest();
  if (stop) result = result.substr(0, result.find(*stop));
  result = result.substr(0, result.find_last_not_of(blanks) + 1);
  at_ += result.size();
  return result;
}

lang::Location Scanner::place() const {
  auto where = where_;
  where.length = std::max<std::uint32_t>(1, lang::count_characters(text_.substr(token_, at_ - token_)));
  return where;
}

void Scanner::fail(const std::string& message, const std::string& hint) const {
  // The command line has no source line to show, so the message quotes it.
  throw lang::Error(place(), where_.source ? message : fmt::format("in '{}': {}", text_, message), hint);
}

void Scanner::expected(std::string_view what) const {
  const auto rest = text_.substr(token_);
  if (rest.empty()) fail(fmt::format("expected {} at the end", what));
  fail(fmt::format("expected {}, not '{}'", what, rest.substr(0, rest.find_first_of(blanks))));
}

std::vector<std::string> words_of(const lang::Setting& setting, std::string_view separators) {
  std::vector<std::string> words;
  for (Scanner scanner(setting); !scanner.at_end();) {
    const auto skips = [&](char separator) { return scanner.accept({&separator, 1}); };
    if (std::ranges::none_of(separators, skips)) words.push_back(scanner.name(separators));
  }
  return words;
}

std::string quote_name(const std::string& name) {
  if (name.find_first_of(Scanner::punctuation) == name.npos && name.find_first_of(blanks) == name.npos) return name;
  std::ostringstream text;
  text << std::quoted(name);
  return text.str();
}

lang::Location locate(const std::shared_ptr<const lang::Source>& source, std::size_t offset) {
  return after({.source = source, .line = 1, .column = 1, .length = 1},
               std::string_view(source->text).substr(0, offset));
}

std::filesystem::path resolve_path(const std::string& path, const lang::Location& where) {
  return where.source ? where.source->path.parent_path() / path : std::filesystem::path(path);
}

bool has_extension(const std::filesystem::path& path, std::initializer_list<std::string_view> extensions) {
  const std::string own = path.extension().string();
  return std::ranges::any_of(extensions, [&](std::string_view extension) { return boost::iequals(own, extension); });
}

}  // namespace riffle::instance
