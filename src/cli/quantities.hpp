// The values of --max-memory, --timeout and --shard.
#pragma once

#include <cstdint>
#include <string>

#include "verify/results/result.hpp"

namespace riffle::cli {

// All throw lang::Error.
std::uint64_t bytes_in(const std::string& text);
double seconds_in(const std::string& text);
verify::Shard shard_in(const std::string& text);

}  // namespace riffle::cli
