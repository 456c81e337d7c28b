// What `riffle check` and `riffle merge` do with the results of checks: print them, and write the reports asked for.
#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/watchdog.hpp"

namespace riffle::cli {

// Gives each trace of a run a name of its own, although specs in two folders may share theirs.
class TraceFolder {
 public:
  explicit TraceFolder(std::filesystem::path folder);
  [[nodiscard]] std::filesystem::path name(const verify::CheckResult& check, const verify::ClaimResult& claim);

 private:
  std::filesystem::path folder_;
  std::map<std::string, int> uses_;
};

// The checks that a command is to report on. If the watchdog ends it early, for the reason `why`, these are called from
// another thread, so that the reports still cover every check.
struct Agenda {
  std::size_t checks = 0;
  std::function<verify::CheckResult(std::size_t check, const std::string& why)> unfinished;
  // Only for a shard. So many checks have been added.
  std::function<std::string(std::size_t finished, const std::string& why)> shard_record;
};

// Prints each check as it ends, and writes the reports after the last. An output that fails costs no other.
class Reports {
 public:
  Reports(const ReportOptions& options, std::vector<std::string> other_outputs, Agenda agenda, bool strict);
  void add(verify::CheckResult check);
  void finish();

  // Calls `write`, and returns whether it succeeded. If not, that has been said and counts in status().
  bool attempt(const std::string& output, const std::function<void()>& write);

  [[nodiscard]] const Console& console() const { return console_; }
  [[nodiscard]] const std::vector<verify::CheckResult>& checks() const { return findings_.checks; }
  [[nodiscard]] report::Status status(bool cut_short = false);

 private:
  void print(const report::Findings& findings, report::Lines ending) const;
  void write_once(const std::string& file, std::atomic<bool>& written, const std::function<std::string()>& text);
  void write_verdicts(const report::Findings& findings, std::size_t finished, const std::string& why);
  void write_page(const report::Findings& findings);
  void rescue(const std::string& why);

  const ReportOptions& options_;
  Console console_;
  TraceFolder traces_;
  Agenda agenda_;
  report::Lines ending_;

  std::mutex mutex_;  // for changes to the findings, which a rescue copies
  report::Findings findings_;
  std::atomic<bool> finishing_ = false;
  std::atomic<bool> json_written_ = false;
  std::atomic<bool> junit_written_ = false;
  std::atomic<bool> output_too_large_ = false;
  std::atomic<bool> output_refused_ = false;

  Phase phase_{"the reports were being written", [] { return true; }};
  Rescue rescue_{{[this] { return status(true); }, [this](const std::string& why) { rescue(why); }}};
};

}  // namespace riffle::cli
