// Places in users' files, what is wrong at them, and the one error type for bad input.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace riffle::lang {

struct Source {
  std::filesystem::path path;  // as the user would type it
  std::string text;            // UTF-8 with "\n" line ends and no byte-order mark
};

struct Position {
  std::uint32_t line = 0;    // from 1
  std::uint32_t column = 0;  // from 1, in characters
  friend bool operator==(const Position&, const Position&) = default;
};

// A range within one line of a file. Without a line it stands for the whole file, and without a source for the
// command line.
struct Location {
  std::shared_ptr<const Source> source;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::uint32_t length = 0;

  [[nodiscard]] Position begin() const { return {line, column}; }
  [[nodiscard]] Position end() const { return {line, column + length}; }  // just past the last character
  friend bool operator==(const Location&, const Location&) = default;
};

struct Diagnostic {
  Location where;
  std::string message;
  std::string hint;
};

// "file:line:column: error: message", then the source line, a caret and the hint.
std::string render(const Diagnostic& diagnostic);

// Bad input or usage: one diagnostic or more. what() is all of them, rendered.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, const std::string& hint = {});
  Error(const Location& where, const std::string& message, const std::string& hint = {});
  explicit Error(std::vector<Diagnostic> diagnostics);

  [[nodiscard]] const std::vector<Diagnostic>& diagnostics() const { return *diagnostics_; }

 private:
  std::shared_ptr<const std::vector<Diagnostic>> diagnostics_;  // shared, so that a copy cannot throw
};

// "did you mean 'x'?" for the closest of the names, or nothing if none is close.
std::string suggest(std::string_view typed, const std::vector<std::string>& names);

inline constexpr std::size_t most_file_bytes = std::size_t{64} << 20U;

// A text as a user saved or typed it, with any line ends. Throws Error unless it is UTF-8.
std::shared_ptr<const Source> make_source(const std::filesystem::path& path, std::string text);

// Reads a text file that a user wrote. `named_at` is blamed if that fails.
std::shared_ptr<const Source> read_source(const std::filesystem::path& path, const Location& named_at = {},
                                          std::size_t most_bytes = most_file_bytes);

}  // namespace riffle::lang
