// riffle merge: the reports of one run, from those of its shards.
#include "cli/commands.hpp"
#include "cli/reports.hpp"
#include "report/stored/shard_reports.hpp"

namespace riffle::cli {

report::Status merge(const MergeOptions& options, const search::Limits& limits) {
  const report::Merger merger = report::merge_reports(options.paths, limits);
  const Agenda agenda{merger.checks.size(),
                      [&](std::size_t at, const std::string& /*why*/) { return merger.checks[at]; }};
  Reports reports(options.reports, {}, agenda, options.reports.strict || merger.strict);
  for (const verify::CheckResult& check : merger.checks) {
    reports.add(check);
  }
  reports.finish();
  return reports.status();
}

}  // namespace riffle::cli
