// riffle check and riffle merge: the results of checks, searched for or put together from shards, and their reports.
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

#include "certificate/writer.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "report/ci.hpp"
#include "report/json_report.hpp"
#include "report/ledger_file.hpp"
#include "report/output.hpp"
#include "report/page.hpp"
#include "report/phrases.hpp"
#include "report/trace_file.hpp"

namespace riffle::cli {
namespace {

namespace fs = std::filesystem;

// Hidden files and folders are editors' and tools' own.
std::vector<fs::path> specs_in(const fs::path& folder) {
  std::vector<fs::path> specs;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->path().extension() == ".spec" && !entry->is_directory()) {
      specs.push_back(entry->path());
    }
  }
  if (specs.empty()) {
    throw lang::Error(fmt::format("there is no *.spec file in '{}'", folder.string()));
  }
  std::ranges::sort(specs);
  return specs;
}

verify::Programs load_specs(const std::vector<std::string>& paths) {
  verify::Programs programs;
  std::set<fs::path> loaded;
  for (const fs::path path : paths) {
    for (const fs::path& spec : fs::is_directory(path) ? specs_in(path) : std::vector{path}) {
      if (loaded.insert((fs::current_path() / spec).lexically_normal()).second) {
        programs.push_back(std::make_shared<const lang::Program>(lang::load(spec)));
      }
    }
  }
  return programs;
}

// Gives each trace of a run a name of its own, although specs in two folders may share theirs.
class TraceFolder {
 public:
  explicit TraceFolder(fs::path folder) : folder_(std::move(folder)) {
    if (!folder_.empty()) {
      report::require_writable(folder_ / "any.trace.json");
      fs::create_directories(folder_);
    }
  }

  void save(const verify::CheckResult& check, report::Lines& out) {
    for (const verify::ClaimResult& claim : check.claims) {
      if (folder_.empty() || !claim.evidence) {
        continue;
      }
      const std::string name = fmt::format("{}.{}.{}{}", check.plan.program->spec_path.stem().string(), check.plan.name,
                                           claim.name, claim.evidence->trace.witness ? ".witness" : "");
      const int number = ++uses_[name];
      const fs::path file =
          folder_ / fmt::format("{}{}.trace.json", name, number > 1 ? fmt::format(".{}", number) : "");
      report::write_trace(file, report::record(claim.evidence->trace));
      out.begin(0).add("Wrote " + file.string(), report::Tone::faint);
    }
  }

 private:
  fs::path folder_;
  std::map<std::string, int> uses_;
};

// Prints each check as it ends, and writes the reports after the last.
class Reports {
 public:
  Reports(const ReportOptions& options, std::vector<std::string> other_outputs)
      : options_(options),
        console_(with(std::move(other_outputs), options)),
        traces_(options.trace_dir),
        findings_{.strict = options.strict},
        ending_(console_.lines()) {}

  void add(verify::CheckResult check) {
    const verify::CheckResult& result = findings_.checks.emplace_back(std::move(check));
    report::Lines out = console_.lines();
    report::print_check(out, result, options_.detail);
    console_.print(out);
    traces_.save(result, ending_);
  }

  [[nodiscard]] const Console& console() const { return console_; }
  [[nodiscard]] const std::vector<verify::CheckResult>& checks() const { return findings_.checks; }
  void be_strict() { findings_.strict = true; }

  report::Status finish(const std::string& shard = {}) {
    findings_.warnings = report::coverage_warnings(findings_.checks);
    report::print_summary(ending_, findings_, options_.detail);
    console_.print(ending_);
    if (options_.github) {
      console_.print(report::github_annotations(findings_));
    }
    if (!options_.json.empty()) {
      report::write_file(options_.json, report::json_report(findings_, shard));
    }
    if (!options_.junit.empty()) {
      report::write_file(options_.junit, report::junit_report(findings_));
    }
    if (!options_.html.empty()) {
      report::write_file(options_.html, report::findings_page(findings_));
    }
    return report::status_of(findings_);
  }

 private:
  static std::vector<std::string> with(std::vector<std::string> outputs, const ReportOptions& options) {
    outputs.insert(outputs.end(), {options.json, options.junit, options.html});
    return outputs;
  }

  const ReportOptions& options_;
  Console console_;
  TraceFolder traces_;
  report::Findings findings_;
  report::Lines ending_;
};

// Returns false if a limit was in the way.
bool write_certificate(const std::string& file, const report::Job& job, const Reports& reports,
                       const search::Limits& limits) {
  report::Lines out = reports.console().lines();
  try {
    report::write_file(file, certificate::write(job, reports.checks(), limits));
  } catch (const search::Stopped& limit) {
    reports.console().print(
        out.begin(0).add("No certificate was written", report::Tone::doubtful).add(fmt::format(": {}", limit.what())));
    return false;
  }
  out.begin(0).add("Wrote " + file, report::Tone::faint);
  for (const verify::CheckResult& check : reports.checks()) {
    const certificate::Claims covered = certificate::covered(check);
    report::Words others;
    for (const verify::ClaimResult& claim : check.claims) {
      if (std::ranges::count(covered, claim.claim) == 0) {
        others.push_back(claim.name);
      }
    }
    if (!others.empty()) {
      out.begin(2).add(fmt::format("not covered in {}: {}", check.plan.name, report::joined(others)));
    }
  }
  reports.console().print(out);
  return true;
}

}  // namespace

report::Status check(const CheckOptions& options, const search::Limits& limits) {
  const verify::Programs programs = load_specs(options.paths);
  const std::vector<verify::Plan> plans = verify::make_plans(programs, options.selection);
  for (const verify::Plan& later : std::span(plans).subspan(1)) {
    verify::rehearse(later, limits);
  }
  Reports reports(options.reports, {options.resume, options.certificate});
  const report::Job job = report::describe_job(programs, options.selection, options.search);
  std::optional<report::ResumeFile> resume;
  if (!options.resume.empty()) {
    resume.emplace(options.resume, job, plans);
  }
  std::vector<verify::Ledger> ledgers;
  for (std::size_t at = 0; at < plans.size(); ++at) {
    verify::Ledger& ledger = ledgers.emplace_back(resume ? resume->ledger(at, limits) : verify::Ledger{});
    const verify::Keeper keeper = [&](bool last) { resume->keep(at, ledger, last); };
    {
      verify::Progress progress;
      const ProgressLine line(plans[at].name, progress);
      verify::sweep(plans[at], options.search, limits, progress, ledger, resume ? keeper : nullptr);
    }
    reports.add(verify::conclude(plans[at], options.search, ledger));
  }
  if (resume) {
    resume->write();
  }
  const report::Status status =
      reports.finish(options.sharded ? report::shard_record(job, ledgers, options.reports.strict) : "");
  const bool written = options.certificate.empty() || write_certificate(options.certificate, job, reports, limits);
  return written || status == report::Status::differs ? status : report::Status::incomplete;
}

report::Status merge(const MergeOptions& options, const search::Limits& limits) {
  report::Merger merger = report::merge_reports(options.paths, limits);
  Reports reports(options.reports, {});
  if (merger.strict) {
    reports.be_strict();
  }
  for (verify::CheckResult& check : merger.checks) {
    reports.add(std::move(check));
  }
  return reports.finish();
}

}  // namespace riffle::cli
