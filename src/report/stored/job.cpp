#include "report/stored/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "lang/digest.hpp"
#include "report/view/text.hpp"

namespace riffle::verify {

void to_json(report::Json& json, EngineKind engine) { json = engine_names.at(static_cast<std::size_t>(engine)); }

void from_json(const report::Json& json, EngineKind& engine) {
  const auto* known = std::ranges::find(engine_names, json.get<std::string>());
  report::require(known != engine_names.end(), "it names an unknown engine");
  engine = static_cast<EngineKind>(known - engine_names.begin());
}

}  // namespace riffle::verify

namespace riffle::report {
namespace {

namespace fs = std::filesystem;

// Each option with its values, in an order that the command line does not sway.
std::map<std::string, std::set<std::string>> options_of(const Job& job) {
  const verify::Selection& selection = job.selection;
  const bool usual = selection.chosen_engine() == verify::Selection{.reduce = selection.reduce}.chosen_engine();
  const std::string engine = usual ? "" : Json(selection.chosen_engine()).get<std::string>();
  std::map<std::string, std::set<std::string>> options{{"check", {selection.checks.begin(), selection.checks.end()}},
                                                       {"claim", {selection.claims.begin(), selection.claims.end()}},
                                                       {"no-reduce", {selection.reduce ? "" : "set"}},
                                                       {"engine", {engine}},
                                                       {"seed", {std::to_string(selection.seed)}},
                                                       {"keep-going", {job.options.keep_going ? "set" : ""}},
                                                       {"witnesses", {job.options.witnesses ? "set" : ""}}};
  for (const lang::Setting& setting : selection.overrides) {
    options[setting.key].insert(setting.value);
  }
  return options;
}

}  // namespace

Job describe_job(const Programs& programs, const verify::Selection& selection, const verify::Options& options) {
  Job job{RIFFLE_VERSION, fs::current_path().string(), {}, selection, options};
  for (const auto& program : programs) {
    job.specs.push_back({program->sources.front()->path.string(), lang::digest(program->sources)});
  }
  return job;
}

std::optional<std::string> difference(const Job& job, const Job& other) {
  if (job.specs.size() != other.specs.size()) {
    return "other specs";
  }
  const auto spec = std::ranges::mismatch(job.specs, other.specs, {}, &Job::Spec::digest, &Job::Spec::digest).in1;
  if (spec != job.specs.end()) {
    return fmt::format("another text of '{}' or of its model", printable(spec->path));
  }
  auto ours = options_of(job);
  auto theirs = options_of(other);
  for (const auto& options : {ours, theirs}) {
    for (const auto& option : options) {
      if (ours[option.first] != theirs[option.first]) {
        return "another setting of --" + printable(option.first);
      }
    }
  }
  return {};
}

Programs load_specs(const Job& job, const fs::path& recorded_in) {
  Programs programs;
  for (const Job::Spec& spec : job.specs) {
    std::error_code unreadable;
    const fs::path path = fs::exists(spec.path, unreadable) ? fs::path(spec.path) : fs::path(job.folder) / spec.path;
    if (!fs::is_regular_file(path, unreadable)) {
      throw lang::Error(fmt::format("cannot find '{}', a spec of '{}'", printable(spec.path), recorded_in.string()),
                        "run this in the folder in which 'riffle check' ran, or in a copy of it");
    }
    programs.push_back(std::make_shared<const lang::Program>(lang::load(path)));
    if (lang::digest(programs.back()->sources) != spec.digest) {
      throw lang::Error(fmt::format("'{}' or its model has changed since '{}' was written", printable(path.string()),
                                    recorded_in.string()));
    }
  }
  return programs;
}

Json write_job(const Job& job) {
  Json json{{"version", job.version},
            {"folder", job.folder},
            {"specs", Json::array()},
            {"checks", job.selection.checks},
            {"claims", job.selection.claims},
            {"settings", Json::array()},
            {"reduce", job.selection.reduce},
            {"engine", job.selection.chosen_engine()},
            {"seed", job.selection.seed},
            {"defaults", job.selection.format_1 ? 1 : 2},
            {"keep_going", job.options.keep_going},
            {"witnesses", job.options.witnesses},
            {"shard", {job.options.shard.index, job.options.shard.count}}};
  for (const Job::Spec& spec : job.specs) {
    json["specs"].push_back({{"path", spec.path}, {"sha256", spec.digest}});
  }
  for (const lang::Setting& setting : job.selection.overrides) {
    json["settings"].push_back(Json::array({setting.key, setting.value}));
  }
  return json;
}

Job read_job(const Json& json) {
  Job job{json.at("version").get<std::string>(), json.at("folder").get<std::string>()};
  for (const Json& spec : json.at("specs")) {
    job.specs.push_back({spec.at("path").get<std::string>(), spec.at("sha256").get<std::string>()});
  }
  json.at("checks").get_to(job.selection.checks);
  json.at("claims").get_to(job.selection.claims);
  for (const Json& setting : json.at("settings")) {
    job.selection.overrides.push_back({setting.at(0).get<std::string>(), setting.at(1).get<std::string>()});
  }
  json.at("reduce").get_to(job.selection.reduce);
  if (json.contains("engine")) {
    job.selection.engine = json["engine"].get<verify::EngineKind>();
  }
  job.selection.seed = json.value("seed", job.selection.seed);
  job.selection.format_1 = json.value("defaults", 1) == 1;
  json.at("keep_going").get_to(job.options.keep_going);
  json.at("witnesses").get_to(job.options.witnesses);
  job.options.shard = {json.at("shard").at(0).get<std::uint32_t>(), json.at("shard").at(1).get<std::uint32_t>()};
  require(!job.specs.empty() && job.options.shard.exists(), "it names no spec, or no shard");
  return job;
}

}  // namespace riffle::report
