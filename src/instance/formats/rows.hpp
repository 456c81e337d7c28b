// Text as rows of cells: CSV by RFC 4180, through libcsv, or words between blanks.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "instance/formats/lines.hpp"

namespace riffle::instance {

struct Row {
  std::vector<std::string> cells;  // without the blanks around them; not all empty
  std::uint32_t line = 0;
  bool comment = false;  // the cells are what follows a '#' that starts the line
};

// Both pass over blank rows, and throw lang::Error.
Stream<Row> csv_rows(const SourcePtr& source, char delimiter, const Poll& poll);

// Blanks, commas or semicolons separate. A word may be in double quotes, and all from a '{' on is one word.
Stream<Row> word_rows(const SourcePtr& source, const Poll& poll);

// The words of a line, whatever separates them. Enough to tell a header by.
std::vector<std::string> words_in(std::string_view line);

// Such as "#N/A", which a spreadsheet writes where a formula fails.
bool starts_with_error_value(std::string_view cell);

}  // namespace riffle::instance
