#include "cli/quantities.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <charconv>
#include <cmath>
#include <utility>

#include "lang/diagnostic.hpp"

namespace riffle::cli {
namespace {

// The positive number that the text starts with, and the rest.
std::pair<double, std::string> quantity(const std::string& text) {
  double number = 0;
  const char* rest = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  return {std::isfinite(number) && number > 0 ? number : 0, boost::to_upper_copy(std::string(rest))};
}

}  // namespace

std::uint64_t bytes_in(const std::string& text) {
  const auto [number, unit] = quantity(text);
  double scale = 1;
  for (const std::string prefix : {"", "K", "M", "G", "T"}) {
    const double bytes = number * scale;
    if ((unit == prefix || unit == prefix + "B" || unit == prefix + "IB") && bytes >= 0x1p20 && bytes < 0x1p63) {
      return static_cast<std::uint64_t>(bytes);
    }
    scale *= 1024;
  }
  throw lang::Error(fmt::format("--max-memory: '{}' is not a size of at least 1M", text), "write 512M or 1.5G");
}

double seconds_in(const std::string& text) {
  const auto [number, unit] = quantity(text);
  if (number == 0 || !unit.empty()) {
    throw lang::Error(fmt::format("--timeout: '{}' is not a positive number of seconds", text));
  }
  return number;
}

verify::Shard shard_in(const std::string& text) {
  verify::Shard shard{0, 0};
  const char* end = text.data() + text.size();
  const char* slash = std::from_chars(text.data(), end, shard.index).ptr;
  if (*slash != '/' || std::from_chars(slash + 1, end, shard.count).ptr != end || !shard.exists()) {
    throw lang::Error(fmt::format("--shard: '{}' is not a shard", text),
                      fmt::format("write K/N, with K from 1 to N, and N at most {}", verify::Shard::most));
  }
  return shard;
}

}  // namespace riffle::cli
