#include "instance/formats/lines.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <optional>

namespace riffle::instance {

Stream<Line> lines_of(const SourcePtr& source, const Poll& poll) {
  return [source, poll, rest = std::string_view(source->text), number = 0U]() mutable -> std::optional<Line> {
    poll();
    if (rest.empty()) return std::nullopt;
    const Line line{.text = rest.substr(0, rest.find('\n')), .number = ++number};
    rest.remove_prefix(std::min(line.text.size() + 1, rest.size()));
    return line;
  };
}

Stream<Line> filled_lines(const SourcePtr& source, const Poll& poll) {
  const auto trim = [](Line line) { return Line{.text = trimmed(line.text), .number = line.number}; };
  return filter(map(lines_of(source, poll), trim), [](const Line& line) { return !line.text.empty(); });
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string with_plain_blanks(std::string_view text) {
  return boost::replace_all_copy(std::string(text), "\u00A0", " ");
}

lang::Location line_start(const SourcePtr& source, std::uint32_t number) {
  return {.source = source, .line = number, .column = 1, .length = 1};
}

}  // namespace riffle::instance
