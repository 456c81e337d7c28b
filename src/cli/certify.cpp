// riffle certify: checks a certificate, and says what it proves and what it does not.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "certificate/checker.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "report/view/phrases.hpp"
#include "search/thread_pool.hpp"
#include "verify/plan/cutoffs.hpp"

namespace riffle::cli {
namespace {

using report::Tone;

certificate::Claims claims_named(const verify::Plan& plan, const certificate::Header::Check& entry) {
  const std::vector<std::string>& names = entry.claims;
  certificate::Claims claims;
  for (const verify::Expectation& expected : plan.claims) {
    if (std::ranges::contains(names, plan.program->claims[expected.claim].name) &&
        !certificate::why_not_coverable(plan, expected.claim, entry.evidence)) {
      claims.push_back(expected.claim);
    }
  }
  report::require(claims.size() == names.size(), "it names a claim that it cannot cover");
  return claims;
}

// Nothing is said to be proved until the whole file has been accepted.
class Certification {
 public:
  Certification(const CertifyOptions& options, const search::Limits& limits, report::Lines& out)
      : options_(options),
        guard_([&limits](std::uint64_t bytes) { bytes == 0 ? limits.check() : limits.reserve(bytes); }),
        reader_(options.file, guard_),
        out_(out) {}

  void run() && {
    const certificate::Header header = reader_.header();
    const auto plans = verify::make_plans(report::load_specs(header.job, options_.file), header.job.selection);
    report::require(plans.size() == header.checks.size(), "its checks are not those of the specs");
    for (std::size_t at = 0; at < plans.size(); ++at) {
      certify(plans[at], header.checks[at]);
    }
    reader_.require_end();
    if (proved_ == 0) {
      throw certificate::Rejected(fmt::format("it covers no claim{}", first_reason_));
    }
    out_.begin(0).add("Accepted", Tone::good);
    out_.add(fmt::format(": {} proved, {} not covered, in {}", report::counted(proved_, "claim"),
                         report::grouped(left_out_), report::counted(plans.size(), "check")));
  }

 private:
  void certify(const verify::Plan& plan, const certificate::Header::Check& entry) {
    const certificate::Claims claims = claims_named(plan, entry);
    out_.begin(0).add(fmt::format("Check {} of {}", plan.name, plan.program->spec_path.string()), Tone::strong);
    certificate::Confirmed confirmed;
    if (!claims.empty()) {
      instance::Family family = certificate::whole_family(plan, [this] { guard_(0); });
      if (certificate::digest_of(family) != entry.instances) {
        throw lang::Error(
            plan.where,
            fmt::format("the file with this check's instances has changed since '{}' was written", options_.file));
      }
      const verify::CheckResult about{plan, family.description, family.size};
      confirmed = confirm(plan, std::move(family), claims, entry.evidence, reader_, threads_, guard_);
      out_.begin(2).add(
          fmt::format("{}; {}, {}", report::assumptions(about), report::counted(about.family_size, "instance"),
                      report::counted(confirmed.states,
                                      entry.evidence == certificate::Evidence::states ? "state" : "diagram node")),
          Tone::faint);
    }
    std::vector<std::string> cutoffs;
    for (const verify::Restriction& cutoff : verify::describe_cutoffs(plan)) {
      cutoffs.push_back(cutoff.text);
    }
    for (const verify::Expectation& expected : plan.claims) {
      const std::string& name = plan.program->claims[expected.claim].name;
      const bool unproved = confirmed.unproved.contains(expected.claim);
      if (std::ranges::contains(claims, expected.claim) && !unproved) {
        out_.begin(2).add("proved       ", Tone::good).add(name);
        out_.add(cutoffs.empty() ? "" : fmt::format(", within {}", fmt::join(cutoffs, ", ")));
        ++proved_;
      } else {
        const auto why = unproved ? confirmed.unproved[expected.claim]
                                  : certificate::why_not_coverable(plan, expected.claim, entry.evidence);
        out_.begin(2).add("not covered  ", Tone::doubtful);
        out_.add(fmt::format("{}: {}", name, why.value_or("there is no evidence that it holds")));
        first_reason_ = first_reason_.empty() && why ? fmt::format("; {}: {}", name, *why) : first_reason_;
        ++left_out_;
      }
    }
    out_.begin(0);
  }

  const CertifyOptions& options_;
  unsigned threads_ = search::ThreadPool::threads_for(options_.threads);
  certificate::Guard guard_;
  certificate::Reader reader_;
  report::Lines& out_;
  std::uint64_t proved_ = 0;
  std::uint64_t left_out_ = 0;
  std::string first_reason_;
};

}  // namespace

report::Status certify(const CertifyOptions& options, const search::Limits& limits) {
  const Console console;
  report::Lines out = console.lines();
  try {
    report::blame(options.file, "write it again with --certificate",
                  [&] { Certification(options, limits, out).run(); });
  } catch (const certificate::Rejected& flaw) {
    console.print(console.lines().begin(0).add("Rejected", Tone::bad).add(fmt::format(": {}", flaw.what())));
    return report::Status::differs;
  }
  console.print(out);
  return report::Status::as_expected;
}

}  // namespace riffle::cli
