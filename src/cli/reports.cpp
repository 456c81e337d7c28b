#include "cli/reports.hpp"

#include <fmt/format.h>

#include <iostream>

#include "report/html/page.hpp"
#include "report/output.hpp"
#include "report/stored/json_report.hpp"
#include "report/stored/trace_file.hpp"
#include "report/text/ci.hpp"

namespace riffle::cli {
namespace {

namespace fs = std::filesystem;
using report::Status;

std::vector<std::string> with(std::vector<std::string> outputs, const ReportOptions& options) {
  outputs.insert(outputs.end(), {options.json, options.junit, options.html});
  return outputs;
}

report::Findings without_runs(report::Findings findings) {
  for (verify::CheckResult& check : findings.checks) {
    for (verify::ClaimResult& claim : check.claims) {
      claim.evidence = nullptr;
    }
  }
  return findings;
}

}  // namespace

TraceFolder::TraceFolder(fs::path folder) : folder_(std::move(folder)) {
  if (!folder_.empty()) {
    report::require_writable(folder_ / "any.trace.json");
    fs::create_directories(folder_);
  }
}

fs::path TraceFolder::name(const verify::CheckResult& check, const verify::ClaimResult& claim) {
  const std::string name = fmt::format("{}.{}.{}{}", check.plan.program->spec_path.stem().string(), check.plan.name,
                                       claim.name, claim.evidence->trace.witness ? ".witness" : "");
  const int number = ++uses_[name];
  return folder_ / fmt::format("{}{}.trace.json", name, number > 1 ? fmt::format(".{}", number) : "");
}

Reports::Reports(const ReportOptions& options, std::vector<std::string> other_outputs, Agenda agenda, bool strict)
    : options_(options),
      console_(with(std::move(other_outputs), options)),
      traces_(options.trace_dir),
      agenda_(std::move(agenda)),
      ending_(console_.lines()),
      findings_{.strict = strict} {}

bool Reports::attempt(const std::string& output, const std::function<void()>& write) {
  const auto too_large = [&](const char* why) {
    std::cerr << fmt::format("incomplete: {} was not written: {}\n", output, why);
    output_too_large_ = true;
  };
  try {
    write();
    return true;
  } catch (const search::Stopped& limit) {
    too_large(limit.what());
  } catch (const std::bad_alloc&) {
    too_large(search::no_more_memory);
  } catch (const lang::Error& error) {
    std::cerr << fmt::format("{}\n", error.what());
    output_refused_ = true;
  }
  return false;
}

void Reports::add(verify::CheckResult check) {
  {
    const std::scoped_lock lock(mutex_);
    findings_.checks.push_back(std::move(check));
  }
  const verify::CheckResult& result = findings_.checks.back();
  report::Lines out = console_.lines();
  report::print_check(out, result, options_.detail);
  console_.print(out);
  for (const verify::ClaimResult& claim : result.claims) {
    if (!options_.trace_dir.empty() && claim.evidence) {
      const fs::path file = traces_.name(result, claim);
      if (attempt(file, [&] { report::write_trace(file, report::record(claim.evidence->trace)); })) {
        ending_.begin(0).add("Wrote " + file.string(), report::Tone::faint);
      }
    }
  }
}

void Reports::finish() {
  {
    const std::scoped_lock lock(mutex_);
    findings_.warnings = report::coverage_warnings(findings_.checks);
    finishing_ = true;
  }
  attempt("the summary", [&] { print(findings_, ending_); });
  write_verdicts(findings_, agenda_.checks, "");
  write_page(findings_);
}

Status Reports::status(bool cut_short) {
  if (output_refused_) {
    return Status::bad_input;
  }
  const std::scoped_lock lock(mutex_);
  const Status status = report::status_of(findings_);
  return (cut_short || output_too_large_) && status != Status::differs ? Status::incomplete : status;
}

void Reports::print(const report::Findings& findings, report::Lines ending) const {
  report::print_summary(ending, findings, options_.detail);
  console_.print(ending);
  if (options_.github) {
    console_.print(report::github_annotations(findings));
  }
}

// A rescue writes a file again unless it is known to be whole, but leaves a pipe alone once that has been begun.
void Reports::write_once(const std::string& file, std::atomic<bool>& written,
                         const std::function<std::string()>& text) {
  if (file.empty() || written) {
    return;
  }
  attempt(file, [&] {
    const std::string content = text();
    if (!report::is_stream(file) || !written.exchange(true)) {
      report::write_file(file, content);
    }
  });
  written = true;
}

// These two are what other programs go by, so they leave out the runs if those are in the way.
void Reports::write_verdicts(const report::Findings& findings, std::size_t finished, const std::string& why) {
  const auto json = [&] {
    std::string shard;
    if (agenda_.shard_record) {
      attempt("the part of the report that a merge needs", [&] { shard = agenda_.shard_record(finished, why); });
    }
    return report::json_report(findings, shard);
  };
  const auto junit = [&] {
    try {
      return report::junit_report(why.empty() ? findings : without_runs(findings));
    } catch (const std::bad_alloc&) {
      return report::junit_report(without_runs(findings));
    }
  };
  if (!report::is_stream(options_.json)) {  // a pipe may never be read, so it comes last
    write_once(options_.json, json_written_, json);
  }
  write_once(options_.junit, junit_written_, junit);
  write_once(options_.json, json_written_, json);
}

void Reports::write_page(const report::Findings& findings) {
  if (!options_.html.empty()) {
    attempt(options_.html, [&] { report::write_file(options_.html, report::findings_page(findings)); });
  }
}

void Reports::rescue(const std::string& why) {
  std::unique_lock lock(mutex_);
  report::Findings findings = findings_;
  const bool finishing = finishing_;
  lock.unlock();

  const std::size_t finished = findings.checks.size();
  for (std::size_t check = finished; check < agenda_.checks; ++check) {
    findings.checks.push_back(agenda_.unfinished(check, why));
  }
  findings.warnings = report::coverage_warnings(findings.checks);
  write_verdicts(findings, finished, why);
  if (!finishing) {
    write_page(findings);
    report::Lines out = console_.lines();
    for (const verify::CheckResult& check : std::span(findings.checks).subspan(finished)) {
      report::print_check(out, check, options_.detail);
    }
    print(findings, out);
  }
}

}  // namespace riffle::cli
