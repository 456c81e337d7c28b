#include "report/stored/resume_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "report/output.hpp"
#include "report/stored/sweep_state_file.hpp"

namespace riffle::report {
namespace {

namespace fs = std::filesystem;
using verify::Plan;
using verify::SweepState;

constexpr std::chrono::seconds shortest_pause{1};
constexpr int pause_for_each_write = 50;  // so that a slow disk or a long sweep state costs a fiftieth at most
constexpr const char* start_again = "remove it to start again";

// Null if there is nothing yet.
Json read_record(const fs::path& file, const search::Limits& limits) {
  if (is_standard_output(file) || fs::is_other(file)) {
    throw lang::Error(fmt::format("--resume: '{}' is not a file that can be read again", file.string()));
  }
  if (!fs::exists(file) || fs::is_empty(file)) {
    return {};
  }
  Json record = parse_json(read_stored(file, limits)->text);
  if (!record.is_object() || record.value("kind", "") != "resume") {
    throw lang::Error(fmt::format("--resume: '{}' exists, and is not a resume file", file.string()));
  }
  return record;
}

}  // namespace

bool ResumeFile::began_in_format_1(const fs::path& file, const search::Limits& limits) {
  bool answer = false;
  blame(file, start_again, [&] {
    const Json record = read_record(file, limits);
    answer = !record.is_null() && unseal(record, file).selection.format_1;
  });
  return answer;
}

ResumeFile::ResumeFile(fs::path file, Job job, const std::vector<Plan>& plans, const search::Limits& limits)
    : file_(std::move(file)), job_(std::move(job)), plans_(plans), sweep_states_(plans.size(), "null") {
  blame(file_, start_again, [&] {
    const Json record = read_record(file_, limits);
    if (record.is_null()) {
      return;
    }
    const Job stored = unseal(record, file_);
    if (const auto other = stored.options.shard == job_.options.shard ? difference(job_, stored) : "another --shard") {
      throw lang::Error(fmt::format("--resume: '{}' was made with {}", file_.string(), *other), start_again);
    }
    for (std::size_t check = 0; check < sweep_states_.size(); ++check) {
      sweep_states_[check] = compact(record.at("ledgers").at(check));
    }
  });
  write();
}

SweepState ResumeFile::sweep_state(std::size_t check, const search::Limits& limits) const {
  SweepState sweep_state;
  if (const Json json = Json::parse(sweep_states_[check]); !json.is_null()) {
    blame(file_, start_again, [&] { sweep_state = read_sweep_state(json, plans_[check], limits); });
  }
  return sweep_state;
}

void ResumeFile::keep(std::size_t check, const SweepState& sweep_state, bool last) {
  const auto began = std::chrono::steady_clock::now();
  if (last || began >= due_) {
    sweep_states_[check] = compact(write_sweep_state(sweep_state));
  }
  if (began >= due_) {
    write();
    due_ = std::max(due_, began + (pause_for_each_write * (std::chrono::steady_clock::now() - began)));
  }
}

void ResumeFile::write() {
  Json rest;
  for (const std::string& sweep_state : sweep_states_) {
    rest["ledgers"].push_back(Json::parse(sweep_state));
  }
  write_file(file_, sealed("resume", job_, rest) + '\n');
  due_ = std::chrono::steady_clock::now() + shortest_pause;
}

}  // namespace riffle::report
