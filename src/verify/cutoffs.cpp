#include "verify/cutoffs.hpp"

#include <fmt/format.h>

namespace riffle::verify {

std::set<std::string> describe_cutoffs(const Plan& plan) {
  std::set<std::string> lines;
  for (const lang::Cutoff& cutoff : plan.program->cutoffs) {
    const char* keyword = lang::Cutoff::keywords.at(static_cast<std::size_t>(cutoff.kind));
    lines.insert(fmt::format("{} {}: {}", keyword, cutoff.name, cutoff.text));
  }
  for (const system::Throttle& throttle : plan.environment.throttles) {
    lines.insert(fmt::format("throttle {} {}", plan.program->event_names[throttle.action], throttle.backlog));
  }
  return lines;
}

}  // namespace riffle::verify
