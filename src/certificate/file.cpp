#include "certificate/file.hpp"

#include <fmt/format.h>
#include <zstd.h>

#include <cerrno>
#include <new>
#include <nlohmann/json.hpp>

#include "lang/digest.hpp"

namespace riffle::certificate {
namespace {

using report::Json;
using report::require;

constexpr int certificate_format = 3;
constexpr int format_without_diagrams = 2;
constexpr std::size_t chunk = std::size_t{1} << 17U;
constexpr std::size_t longest_line = std::size_t{1} << 24U;

}  // namespace

std::string digest_of(const instance::Family& family) {
  std::string digests;
  for (const auto& source : family.sources) {
    digests += lang::digest(source->text);
  }
  return digests;
}

Compressor::Compressor() : context_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  if (!context_) {
    throw std::bad_alloc();
  }
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
}

void Compressor::add_line(std::string_view keyword, std::string_view rest) {
  text_.append(keyword).append(rest.empty() ? "" : " ").append(rest) += '\n';
  if (text_.size() > chunk) {
    flush(false);
  }
}

void Compressor::add(const Header& header) {
  Json json{{"format", format_without_diagrams}, {"job", report::write_job(header.job)}};
  for (const Header::Check& check : header.checks) {
    json["checks"].push_back({{"instances", check.instances}, {"claims", check.claims}});
    if (check.evidence == Evidence::diagrams) {
      json["format"] = certificate_format;
      json["checks"].back()["diagrams"] = true;
    }
  }
  add_line("certificate", report::compact(json));
}

void Compressor::flush(bool last) {
  ZSTD_inBuffer in{text_.data(), text_.size(), 0};
  std::string block(chunk, '\0');
  for (std::size_t pending = 1; last ? pending != 0 : in.pos < in.size;) {
    ZSTD_outBuffer out{block.data(), block.size(), 0};
    pending = ZSTD_compressStream2(context_.get(), &out, &in, last ? ZSTD_e_end : ZSTD_e_continue);
    if (ZSTD_isError(pending) != 0) {
      throw std::bad_alloc();
    }
    frame_.append(block, 0, out.pos);
  }
  text_.clear();
}

std::string Compressor::finish() && {
  flush(true);
  return std::move(frame_);
}

Reader::Reader(const std::filesystem::path& file, Guard guard)
    : path_(file), file_(file, std::ios::binary), guard_(std::move(guard)), context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
  if (!context_) {
    throw std::bad_alloc();
  }
}

// Returns false at the end of the file.
bool Reader::refill() {
  guard_(0);
  text_.erase(0, std::exchange(at_, 0));
  require(text_.size() <= longest_line, "a line is too long");
  if (unpacked_ == packed_.size()) {
    packed_.resize(chunk);
    packed_.resize(file_.read(packed_.data(), chunk).gcount());
    unpacked_ = 0;
    if (!file_ && !file_.eof()) {
      throw lang::Error(fmt::format("cannot read '{}': {}", path_.string(), std::generic_category().message(errno)));
    }
  }
  if (packed_.empty() && !within_frame_) {
    return false;
  }
  const std::size_t known = text_.size();
  text_.resize(known + chunk);
  ZSTD_inBuffer in{packed_.data(), packed_.size(), unpacked_};
  ZSTD_outBuffer out{text_.data(), text_.size(), known};
  const std::size_t pending = ZSTD_decompressStream(context_.get(), &out, &in);
  if (ZSTD_isError(pending) != 0) {
    throw report::Damage(fmt::format("zstd cannot read it ({})", ZSTD_getErrorName(pending)));
  }
  require(!packed_.empty() || out.pos > known, "it is cut short");
  text_.resize(out.pos);
  unpacked_ = in.pos;
  within_frame_ = pending != 0;
  return true;
}

std::optional<std::string_view> Reader::take(std::string_view keyword) {
  std::size_t end = 0;
  while ((end = text_.find('\n', at_)) == std::string::npos) {
    require(refill(), "it is cut short");
  }
  const std::string_view line = std::string_view(text_).substr(at_, end - at_);
  if (line.substr(0, line.find(' ')) != keyword) {
    return {};
  }
  at_ = end + 1;
  ++lines_taken_;
  return line.substr(std::min(line.size(), keyword.size() + 1));
}

Header Reader::header() {
  const std::optional<std::string_view> line = take("certificate");
  require(line.has_value(), "it is not a certificate");
  const Json json = report::parse_json(*line);
  format_ = report::require_format(json, certificate_format, path_);
  Header header{report::read_job(json.at("job"))};
  for (const Json& check : json.at("checks")) {
    header.checks.push_back({check.at("instances").get<std::string>()});
    check.at("claims").get_to(header.checks.back().claims);
    header.checks.back().evidence = check.value("diagrams", false) ? Evidence::diagrams : Evidence::states;
  }
  return header;
}

void Reader::require_end() {
  require(take("end").has_value(), "it goes on after its last part");
  do {
    require(at_ == text_.size(), "it goes on after its end");
  } while (refill());
}

}  // namespace riffle::certificate
