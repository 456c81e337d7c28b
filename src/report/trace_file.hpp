// Recordings as *.trace.json files. docs/formats.md describes them.
#pragma once

#include <filesystem>

#include "report/recording.hpp"

namespace riffle::report {

// Both throw lang::Error. Reading finds the spec, unless one is given.
void write_trace(const std::filesystem::path& file, const Recording& recording);
Recording read_trace(const std::filesystem::path& file, const std::filesystem::path& spec = {});

}  // namespace riffle::report
