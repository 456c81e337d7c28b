// Splits a source into tokens. It never fails: the lines of a check are free text, so the parser judges stray signs.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "lang/diagnostic.hpp"

namespace riffle::lang {

struct Comment {
  std::string_view text;  // in the source, from its '#' to the end of its line
  Location where;
};

struct Token {
  enum class Kind : std::uint8_t { word, number, string, sign, end };
  Kind kind = Kind::end;
  std::string_view text;  // in the source; a string keeps its quotes
  Location where;
  bool starts_line = false;
  std::vector<Comment> comments;  // between the token before and this one
};

// The last token is the `end`.
std::vector<Token> tokenise(const std::shared_ptr<const Source>& source);

}  // namespace riffle::lang
