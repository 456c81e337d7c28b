// riffle check: runs the checks of specs and writes the reports.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "report/ci.hpp"
#include "report/json_report.hpp"
#include "report/output.hpp"
#include "report/page.hpp"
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

std::vector<std::shared_ptr<const lang::Program>> load_specs(const std::vector<std::string>& paths) {
  std::vector<std::shared_ptr<const lang::Program>> programs;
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

verify::CheckResult run(const verify::Plan& plan, const verify::Options& options, const search::Limits& limits) {
  limits.recover();
  verify::Progress progress;
  const ProgressLine line(plan.name, progress);
  return verify::run_check(plan, options, limits, progress);
}

}  // namespace

report::Status check(const CheckOptions& options, const search::Limits& limits) {
  const std::vector<verify::Plan> plans = verify::make_plans(load_specs(options.paths), options.selection);
  const Console console({options.json, options.junit, options.html});
  TraceFolder traces(options.trace_dir);
  report::Findings findings{.strict = options.strict};
  report::Lines ending = console.lines();
  for (const verify::Plan& plan : plans) {
    const verify::CheckResult& result = findings.checks.emplace_back(run(plan, options.search, limits));
    report::Lines out = console.lines();
    report::print_check(out, result, options.detail);
    console.print(out);
    traces.save(result, ending);
  }
  findings.warnings = report::coverage_warnings(findings.checks);
  report::print_summary(ending, findings);
  console.print(ending);
  if (options.github) {
    console.print(report::github_annotations(findings));
  }
  if (!options.json.empty()) {
    report::write_file(options.json, report::json_report(findings));
  }
  if (!options.junit.empty()) {
    report::write_file(options.junit, report::junit_report(findings));
  }
  if (!options.html.empty()) {
    report::write_file(options.html, report::findings_page(findings));
  }
  return report::status_of(findings);
}

}  // namespace riffle::cli
