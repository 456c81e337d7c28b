// Lines of text for people: safe to print whatever the user's files held, and coloured if that is wanted.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lang/diagnostic.hpp"

namespace riffle::report {

// Each first string by its second, in turn.
std::string replaced(std::string text, std::initializer_list<std::pair<const char*, const char*>> escapes);

std::vector<std::string> lines_of(const std::string& text);

// Valid UTF-8 on one line, with nothing that a terminal, an XML parser or a CI runner would act on.
std::string printable(std::string_view text);

std::string grouped(std::string digits);
std::string grouped(std::uint64_t number);                         // "4,139"
std::string counted(std::uint64_t number, std::string_view noun);  // "1 step", "2 steps"
std::string place_of(const lang::Location& where);                 // "file:line:column"

enum class Tone : std::uint8_t { plain, strong, faint, good, bad, doubtful };

// Collects lines. All that is added is made printable.
class Lines {
 public:
  explicit Lines(bool colour = false) : colour_(colour) {}

  Lines& begin(std::size_t indent);  // a new line
  Lines& add(std::string_view text, Tone tone = Tone::plain);
  [[nodiscard]] std::string text() const { return begun_ ? text_ + '\n' : text_; }

 private:
  bool colour_;
  bool begun_ = false;
  std::string text_;
};

}  // namespace riffle::report
