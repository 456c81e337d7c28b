// The values of --max-memory and --timeout.
#pragma once

#include <cstdint>
#include <string>

namespace riffle::cli {

// Both throw lang::Error.
std::uint64_t bytes_in(const std::string& text);
double seconds_in(const std::string& text);

}  // namespace riffle::cli
