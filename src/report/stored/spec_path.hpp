// How a trace file names its spec, so that it is found again after either has moved.
#pragma once

#include <filesystem>

namespace riffle::report {

std::filesystem::path path_to_record(const std::filesystem::path& file, const std::filesystem::path& spec);

// Throws lang::Error.
std::filesystem::path find_spec(const std::filesystem::path& file, const std::filesystem::path& recorded);

}  // namespace riffle::report
