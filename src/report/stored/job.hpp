// What a run was asked to do, as shard reports, resume files and certificates record it.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "report/stored/stored_json.hpp"
#include "verify/sweep/sweep.hpp"

namespace riffle::verify {

// The library finds these by their names.
void to_json(report::Json& json, EngineKind engine);
void from_json(const report::Json& json, EngineKind& engine);

}  // namespace riffle::verify

namespace riffle::report {

using verify::Programs;

// All that decides a result, and nothing else but where the specs are.
struct Job {
  struct Spec {
    std::string path;
    std::string digest;  // of the spec and all that it reads
  };

  std::string version;  // of Riffle, for people: a file's format alone says how to read it
  std::string folder;   // the working folder
  std::vector<Spec> specs;
  verify::Selection selection;
  verify::Options options;
};

Job describe_job(const Programs& programs, const verify::Selection& selection, const verify::Options& options);

// Such as "another --topology". Nothing if both have the same result. The shard does not count.
std::optional<std::string> difference(const Job& job, const Job& other);

// Loads the specs from the working folder or, failing that, from the job's. Throws lang::Error if one has changed.
Programs load_specs(const Job& job, const std::filesystem::path& recorded_in);

Json write_job(const Job& job);
Job read_job(const Json& json);

}  // namespace riffle::report
