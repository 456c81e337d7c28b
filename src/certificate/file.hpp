// A certificate as a file: lines of text, compressed with zstd, that begin with what it is about.
#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/stored/job.hpp"

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace riffle::certificate {

// Throws if a limit is met, or would be by taking so many more bytes.
using Guard = std::function<void(std::uint64_t bytes)>;

enum class Evidence : std::uint8_t { states, diagrams };

struct Header {
  struct Check {
    std::string instances;            // a digest of the file that they come from
    std::vector<std::string> claims;  // that there is evidence for
    Evidence evidence = Evidence::states;
  };
  report::Job job;
  std::vector<Check> checks;
};
std::string digest_of(const instance::Family& family);

// Makes one frame. Frames may be joined.
class Compressor {
 public:
  Compressor();
  void add_line(std::string_view keyword, std::string_view rest = {});
  void add(const Header& header);
  std::string finish() &&;

 private:
  void flush(bool last);

  std::unique_ptr<ZSTD_CCtx_s, std::size_t (*)(ZSTD_CCtx_s*)> context_;
  std::string text_;
  std::string frame_;
};

// Its members throw report::Damage and lang::Error.
class Reader {
 public:
  Reader(const std::filesystem::path& file, Guard guard);

  // Takes the next line if it begins with this word, and gives the rest, which is good until the next call.
  std::optional<std::string_view> take(std::string_view keyword);
  Header header();
  void require_end();

  [[nodiscard]] int format() const { return format_; }  // once the header is read
  [[nodiscard]] std::uint64_t lines_taken() const { return lines_taken_; }

 private:
  bool refill();

  std::filesystem::path path_;
  std::ifstream file_;
  Guard guard_;
  std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s*)> context_;
  std::string packed_;
  std::size_t unpacked_ = 0;  // of `packed_`
  bool within_frame_ = false;
  std::string text_;
  std::size_t at_ = 0;  // in `text_`
  std::uint64_t lines_taken_ = 0;
  int format_ = 0;
};

}  // namespace riffle::certificate
