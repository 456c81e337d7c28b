// What a shard adds to its JSON report, and the joining of such reports.
#pragma once

#include <string>
#include <vector>

#include "report/stored/job.hpp"
#include "verify/results/sweep_state.hpp"

namespace riffle::report {

// The value of `shard` in a JSON report.
std::string shard_record(const Job& job, const std::vector<verify::SweepState>& sweep_states, bool strict);

struct Merger {
  std::vector<verify::CheckResult> checks;
  bool strict = false;  // as some shard was
};

// Throws lang::Error unless the reports are of all shards of one job, once each.
Merger merge_reports(const std::vector<std::string>& files, const search::Limits& limits);

}  // namespace riffle::report
