// Places in users' files, and the one error type for bad input.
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

// A stretch of a file. Without a source it stands for the command line.
struct Location {
  std::shared_ptr<const Source> source;
  std::uint32_t line = 0;    // from 1
  std::uint32_t column = 0;  // from 1, in characters
  std::uint32_t length = 0;
};

// Bad input or usage. what() is the whole diagnostic: place, message, source line and hint.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, const std::string& hint = {});
  Error(const Location& where, const std::string& message, const std::string& hint = {});
};

// "file:line:column: error: message", then the source line, a caret and the hint.
std::string render(const Location& where, std::string_view message, std::string_view hint = {});

// "did you mean 'x'?" for the closest of the names, or nothing if none is close.
std::string suggest(std::string_view typed, const std::vector<std::string>& names);

inline constexpr std::size_t most_file_bytes = std::size_t{64} << 20U;

// Reads a text file that a user wrote. `named_at` is blamed if that fails.
std::shared_ptr<const Source> read_source(const std::filesystem::path& path, const Location& named_at = {},
                                          std::size_t most_bytes = most_file_bytes);

}  // namespace riffle::lang
