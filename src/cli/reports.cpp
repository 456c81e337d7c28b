#include "cli/reports.hpp"

#include <fmt/format.h>

#include "report/ci.hpp"
#include "report/json_report.hpp"
#include "report/output.hpp"
#include "report/page.hpp"
#include "report/trace_file.hpp"

namespace riffle::cli {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> with(std::vector<std::string> outputs, const ReportOptions& options) {
  outputs.insert(outputs.end(), {options.json, options.junit, options.html});
  return outputs;
}

}  // namespace

TraceFolder::TraceFolder(fs::path folder) : folder_(std::move(folder)) {
  if (!folder_.empty()) {
    report::require_writable(folder_ / "any.trace.json");
    fs::create_directories(folder_);
  }
}

void TraceFolder::save(const verify::CheckResult& check, report::Lines& out) {
  for (const verify::ClaimResult& claim : check.claims) {
    if (folder_.empty() || !claim.evidence) {
      continue;
    }
    const std::string name = fmt::format("{}.{}.{}{}", check.plan.program->spec_path.stem().string(), check.plan.name,
                                         claim.name, claim.evidence->trace.witness ? ".witness" : "");
    const int number = ++uses_[name];
    const fs::path file = folder_ / fmt::format("{}{}.trace.json", name, number > 1 ? fmt::format(".{}", number) : "");
    report::write_trace(file, report::record(claim.evidence->trace));
    out.begin(0).add("Wrote " + file.string(), report::Tone::faint);
  }
}

Reports::Reports(const ReportOptions& options, std::vector<std::string> other_outputs)
    : options_(options),
      console_(with(std::move(other_outputs), options)),
      traces_(options.trace_dir),
      findings_{.strict = options.strict},
      ending_(console_.lines()) {}

void Reports::add(verify::CheckResult check) {
  const verify::CheckResult& result = findings_.checks.emplace_back(std::move(check));
  report::Lines out = console_.lines();
  report::print_check(out, result, options_.detail);
  console_.print(out);
  traces_.save(result, ending_);
}

report::Status Reports::finish(const std::string& shard) {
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

}  // namespace riffle::cli
