// A file as a stream of numbered lines.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "instance/stream.hpp"
#include "lang/diagnostic.hpp"

namespace riffle::instance {

using SourcePtr = std::shared_ptr<const lang::Source>;

struct Line {
  std::string_view text;  // into the source, without the line's end
  std::uint32_t number = 0;
};

Stream<Line> lines_of(const SourcePtr& source, const Poll& poll);

// Those that are not blank, without the blanks around them.
Stream<Line> filled_lines(const SourcePtr& source, const Poll& poll);

std::string_view trimmed(std::string_view text);

// With a blank for each no-break space, which looks the same.
std::string with_plain_blanks(std::string_view text);

lang::Location line_start(const SourcePtr& source, std::uint32_t number);

}  // namespace riffle::instance
