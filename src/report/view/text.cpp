#include "report/view/text.hpp"

#include <fmt/format.h>

#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <sstream>

namespace riffle::report {

std::string replaced(std::string text, std::initializer_list<std::pair<const char*, const char*>> escapes) {
  for (const auto& [plain, escaped] : escapes) {
    boost::replace_all(text, plain, escaped);
  }
  return text;
}

std::string printable(std::string_view text) {
  using boost::locale::conv::utf_to_utf;
  std::u32string characters = utf_to_utf<char32_t>(std::string(text));
  for (char32_t& c : characters) {
    if (c == U'\n' || c == U'\t') {
      c = U' ';
    } else if (c < U' ' || (c >= 0x7F && c < 0xA0) || c == 0xFFFE || c == 0xFFFF) {
      c = U'\uFFFD';
    }
  }
  return replaced(utf_to_utf<char>(characters), {{"##[", "## ["}});  // a command to GitHub's runner
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    lines.push_back(line);
  }
  return lines;
}

std::string grouped(std::string digits) {
  for (std::size_t at = digits.size(); at > 3;) {
    digits.insert(at -= 3, ",");
  }
  return digits;
}

std::string grouped(std::uint64_t number) { return grouped(std::to_string(number)); }

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

std::string place_of(const lang::Location& where) {
  const std::string file = where.source ? where.source->path.string() : "the command line";
  return where.line == 0 ? file : fmt::format("{}:{}:{}", file, where.line, where.column);
}

Lines& Lines::begin(std::size_t indent) {
  text_.append(begun_ ? "\n" : "").append(indent, ' ');
  begun_ = true;
  return *this;
}

Lines& Lines::add(std::string_view text, Tone tone) {
  constexpr std::array<const char*, 6> codes{"", "1", "2", "32", "1;31", "33"};
  text_ += colour_ && tone != Tone::plain
               ? fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(tone)), printable(text))
               : printable(text);
  return *this;
}

}  // namespace riffle::report
