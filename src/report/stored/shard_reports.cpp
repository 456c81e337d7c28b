#include "report/stored/shard_reports.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "report/stored/sweep_state_file.hpp"

namespace riffle::report {
namespace {

namespace fs = std::filesystem;
using verify::Plan;
using verify::SweepState;

constexpr const char* run_again = "run that shard again";

struct ShardReport {
  fs::path file;
  Json record;
  Job job;
};

ShardReport read_report(const fs::path& file, const search::Limits& limits) {
  ShardReport report{file};
  blame(file, run_again, [&] {
    const Json json = parse_json(read_stored(file, limits)->text);
    if (!json.is_object() || !json.contains("shard")) {
      throw lang::Error(fmt::format("'{}' is not the report of a shard", file.string()),
                        "write one with: riffle check SPEC --shard K/N --json FILE");
    }
    report.record = json["shard"];
    report.job = unseal(report.record, file);
  });
  return report;
}

// Sorts the reports by their shards.
void require_one_of_each(std::vector<ShardReport>& reports) {
  constexpr std::size_t most_listed = 20;
  std::ranges::stable_sort(reports, {}, [](const ShardReport& report) { return report.job.options.shard.index; });
  const ShardReport& first = reports.front();
  const std::uint32_t count = first.job.options.shard.count;
  std::map<std::uint32_t, const ShardReport*> given;
  for (const ShardReport& report : reports) {
    const verify::Shard shard = report.job.options.shard;
    const std::optional<std::string> other =
        shard.count == count ? difference(report.job, first.job) : "another number of shards";
    if (other) {
      throw lang::Error(
          fmt::format("'{}' was made with {} than '{}'", report.file.string(), *other, first.file.string()));
    }
    if (const auto [earlier, fresh] = given.emplace(shard.index, &report); !fresh) {
      throw lang::Error(fmt::format("shard {}/{} is given twice: in '{}' and in '{}'", shard.index, count,
                                    earlier->second->file.string(), report.file.string()));
    }
  }
  std::vector<std::uint32_t> missing;
  for (std::uint32_t index = 1; index <= count && missing.size() < most_listed; ++index) {
    if (!given.contains(index)) {
      missing.push_back(index);
    }
  }
  if (!missing.empty()) {
    throw lang::Error(fmt::format("missing {} of the {} shards: {}{}", count - given.size(), count,
                                  fmt::join(missing, ", "), missing.size() < count - given.size() ? ", ..." : ""));
  }
}

lang::Error other_defaults(const ShardReport& a, const ShardReport& b) {
  return lang::Error(fmt::format("'{}' and '{}' were made by releases of Riffle whose defaults differ for this spec",
                                 a.file.string(), b.file.string()),
                     "run all shards with one release");
}

// Shards of format 1 join later ones where the defaults of that format make no difference.
void require_same_assumptions(const std::vector<ShardReport>& reports, const verify::Programs& programs,
                              const std::vector<Plan>& plans) {
  const auto format_1 = [](const ShardReport& report) { return report.job.selection.format_1; };
  const auto other = std::ranges::find(reports, !format_1(reports.front()), format_1);
  const auto assumed = [](const Plan& plan) {
    return std::pair(system::describe_network(plan.environment), plan.environment.perfect_timeouts);
  };
  if (other != reports.end() &&
      !std::ranges::equal(plans, verify::make_plans(programs, other->job.selection), {}, assumed, assumed)) {
    throw other_defaults(reports.front(), *other);
  }
}

}  // namespace

std::string shard_record(const Job& job, const std::vector<SweepState>& sweep_states, bool strict) {
  Json rest{{"strict", strict}};
  for (const SweepState& sweep_state : sweep_states) {
    rest["ledgers"].push_back(write_sweep_state(sweep_state));
  }
  return sealed("shard", job, rest);
}

Merger merge_reports(const std::vector<std::string>& files, const search::Limits& limits) {
  std::vector<ShardReport> reports;
  std::ranges::transform(files, std::back_inserter(reports),
                         [&](const std::string& file) { return read_report(file, limits); });
  require_one_of_each(reports);
  Job job = reports.front().job;
  job.options.shard = {};
  const verify::Programs programs = load_specs(job, reports.front().file);
  const std::vector<Plan> plans = verify::make_plans(programs, job.selection);
  require_same_assumptions(reports, programs, plans);
  Merger merger;
  for (const Plan& plan : plans) {
    std::vector<SweepState> sweep_states;
    std::optional<std::size_t> counted;  // the first shard that had the time to read the family
    for (const ShardReport& report : reports) {
      limits.check();
      blame(report.file, run_again, [&] {
        sweep_states.push_back(read_sweep_state(report.record.at("ledgers").at(merger.checks.size()), plan, limits));
        merger.strict |= report.record.at("strict").get<bool>();
      });
      if (sweep_states.back().family.empty()) {
        continue;
      }
      counted = counted.value_or(sweep_states.size() - 1);
      if (sweep_states.back().family_size != sweep_states[*counted].family_size ||
          sweep_states.back().ids_folded != sweep_states[*counted].ids_folded) {
        throw other_defaults(reports[*counted], report);
      }
      if (sweep_states.back().inputs != sweep_states[*counted].inputs) {
        throw lang::Error(plan.where, fmt::format("a file that this check reads differed between '{}' and '{}'",
                                                  reports[*counted].file.string(), report.file.string()));
      }
    }
    merger.checks.push_back(verify::conclude(plan, job.options, verify::combine(plan, sweep_states)));
  }
  return merger;
}

}  // namespace riffle::report
