// What `riffle check` and `riffle merge` do with the results of checks: print them, and write the reports asked for.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "cli/console.hpp"

namespace riffle::cli {

// Gives each trace of a run a name of its own, although specs in two folders may share theirs.
class TraceFolder {
 public:
  explicit TraceFolder(std::filesystem::path folder);
  void save(const verify::CheckResult& check, report::Lines& out);

 private:
  std::filesystem::path folder_;
  std::map<std::string, int> uses_;
};

// Prints each check as it ends, and writes the reports after the last.
class Reports {
 public:
  Reports(const ReportOptions& options, std::vector<std::string> other_outputs);
  void add(verify::CheckResult check);

  [[nodiscard]] const Console& console() const { return console_; }
  [[nodiscard]] const std::vector<verify::CheckResult>& checks() const { return findings_.checks; }
  void be_strict() { findings_.strict = true; }

  report::Status finish(const std::string& shard = {});

 private:
  const ReportOptions& options_;
  Console console_;
  TraceFolder traces_;
  report::Findings findings_;
  report::Lines ending_;
};

}  // namespace riffle::cli
