// Recordings as *.trace.json files. docs/formats.md describes them.
#pragma once

#include <filesystem>

#include "report/stored/recording.hpp"
#include "report/stored/stored_json.hpp"

namespace riffle::report {

// Both throw lang::Error. Reading finds the spec, unless one is given.
void write_trace(const std::filesystem::path& file, const Recording& recording);
Recording read_trace(const std::filesystem::path& file, const search::Limits& limits,
                     const std::filesystem::path& spec = {});

// The same within another file. Reading throws Damage and the library's exceptions too.
Json write_recording(const Recording& recording);
Recording read_recording(const Json& json, const lang::Location& file);

}  // namespace riffle::report
