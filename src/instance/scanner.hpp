// Reads the words, numbers and names of a setting or of one line of a file, and places errors in it.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lang/program.hpp"

namespace riffle::instance {

struct Range {
  int low = 0;
  int high = 0;
};

// Every reader skips the blanks before its token.
class Scanner {
 public:
  // The text must outlive the scanner. `where` is the place of its first character.
  Scanner(std::string_view text, lang::Location where) : text_(text), where_(std::move(where)) {}
  explicit Scanner(const lang::Setting& setting) : Scanner(setting.value, setting.where) {}

  bool at_end();
  bool sees(std::string_view token);
  std::string_view rest();  // all that is left, which stays unread
  bool accept(std::string_view token);
  void expect(std::string_view token);
  void expect_end();

  int integer();
  Range range();  // "3" or "3..5"; never empty

  // A name in double quotes, or the text up to a blank or one of `stops`.
  std::string name(std::string_view stops = punctuation);

  // The text up to `stop`, which stays unread, or else to the end; without the blanks around it. It may be empty.
  std::string_view text(std::optional<std::string_view> stop = {});

  // The place of the token that was last read or looked for.
  [[nodiscard]] lang::Location place() const;
  [[noreturn]] void fail(const std::string& message, const std::string& hint = {}) const;

  static constexpr std::string_view punctuation = "-,:;()<>#\"\\";

 private:
  void start_token();
  [[noreturn]] void expected(std::string_view what) const;

  std::string_view text_;
  lang::Location where_;  // of `token_`
  std::size_t token_ = 0;
  std::size_t at_ = 0;
};

// The names in a setting's value, which blanks and any of `separators` keep apart.
std::vector<std::string> words_of(const lang::Setting& setting, std::string_view separators = {});

// The name as Scanner::name reads it back.
std::string quote_name(const std::string& name);

// The place of a byte in a file.
lang::Location locate(const std::shared_ptr<const lang::Source>& source, std::size_t offset);

// A path that was written at `where`, as seen from the working folder.
std::filesystem::path resolve_path(const std::string& path, const lang::Location& where);

// In any letter case.
bool has_extension(const std::filesystem::path& path, std::initializer_list<std::string_view> extensions);

}  // namespace riffle::instance
