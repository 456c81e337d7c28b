// Sweep states as JSON, and the record that holds them in shard reports and resume files. docs/formats.md describes it.
#pragma once

#include <filesystem>
#include <string>

#include "report/stored/job.hpp"
#include "verify/results/sweep_state.hpp"

namespace riffle::report {

// Reading plays the runs again. It throws Damage and the library's exceptions.
Json write_sweep_state(const verify::SweepState& sweep_state);
verify::SweepState read_sweep_state(const Json& json, const verify::Plan& plan, const search::Limits& limits);

// A record of this kind, with its format, its job and a checksum beside the keys of `rest`.
std::string sealed(const char* kind, const Job& job, const Json& rest);
Job unseal(const Json& record, const std::filesystem::path& file);

}  // namespace riffle::report
