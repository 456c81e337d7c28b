// riffle merge: the reports of one run, from those of its shards.
#include "cli/commands.hpp"
#include "cli/reports.hpp"
#include "report/shard_reports.hpp"

namespace riffle::cli {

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
