#include "verify/plan/cutoffs.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace riffle::verify {

std::set<Restriction> describe_cutoffs(const Plan& plan) {
  std::set<Restriction> lines;
  for (const lang::Cutoff& cutoff : plan.program->cutoffs) {
    const char* keyword = std::ranges::find(lang::Cutoff::keywords, cutoff.kind, &lang::Cutoff::Keyword::kind)->text;
    const std::string name = fmt::format("{} {}", keyword, cutoff.name);
    lines.insert({fmt::format("{}: {}", name, cutoff.text), name});
  }
  for (const system::Throttle& throttle : plan.environment.throttles) {
    const std::string name =
        fmt::format("throttle {} {}", plan.program->event_names[throttle.action], throttle.backlog);
    lines.insert({name, name});
  }
  return lines;
}

}  // namespace riffle::verify
