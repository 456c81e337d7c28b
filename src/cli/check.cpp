// riffle check: finds the specs, and sweeps each of their checks.
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

#include "certificate/writer.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/reports.hpp"
#include "report/output.hpp"
#include "report/phrases.hpp"
#include "report/resume_file.hpp"
#include "report/shard_reports.hpp"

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
  verify::Selection selection = options.selection;
  selection.format_1 = !options.resume.empty() && report::ResumeFile::began_in_format_1(options.resume, limits);
  const std::vector<verify::Plan> plans = verify::make_plans(programs, selection);
  for (const verify::Plan& later : std::span(plans).subspan(1)) {
    verify::rehearse(later, limits);
  }
  Reports reports(options.reports, {options.resume, options.certificate});
  const report::Job job = report::describe_job(programs, selection, options.search);
  std::optional<report::ResumeFile> resume;
  if (!options.resume.empty()) {
    resume.emplace(options.resume, job, plans, limits);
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

}  // namespace riffle::cli
