// The file of --resume.
#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

#include "report/stored/job.hpp"
#include "verify/results/sweep_state.hpp"

namespace riffle::report {

// Keeps the sweep states of a job on disk. Every member throws lang::Error.
class ResumeFile {
 public:
  // Whether the file holds a sweep that began under the defaults of format 1, and so must go on under them.
  static bool began_in_format_1(const std::filesystem::path& file, const search::Limits& limits);

  // A file that exists must be of this job and this shard.
  ResumeFile(std::filesystem::path file, Job job, const std::vector<verify::Plan>& plans, const search::Limits& limits);

  // As far as the check had come, which may be nowhere.
  [[nodiscard]] verify::SweepState sweep_state(std::size_t check, const search::Limits& limits) const;

  // Writes the file every second or so. The last sweep state of a check is remembered in any case.
  void keep(std::size_t check, const verify::SweepState& sweep_state, bool last);

  void write();

 private:
  std::filesystem::path file_;
  Job job_;
  const std::vector<verify::Plan>& plans_;
  std::vector<std::string> sweep_states_;  // as JSON, for each check
  std::chrono::steady_clock::time_point due_;
};

}  // namespace riffle::report
