#include "verify/plan/fairness.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace riffle::verify {

using Strength = lang::Fairness::Strength;
using Subject = lang::Fairness::Subject;

std::map<FairnessLine, Strength> fairness_in_force(const lang::Program& program) {
  std::map<FairnessLine, Strength> lines{{{Subject::nodes, 0}, Strength::weak},
                                         {{Subject::channels, 0}, Strength::weak}};
  for (const lang::Fairness& line : program.fairness) {
    lines[{line.subject, line.subject == Subject::event ? line.event : 0}] = line.strength;
  }
  std::erase_if(lines, [](const auto& line) { return line.second == Strength::none; });
  return lines;
}

std::string describe_fairness(const lang::Program& program) {
  std::map<Strength, std::vector<std::string>> subjects;
  for (const auto& [line, strength] : fairness_in_force(program)) {
    if (line.first == Subject::event) {
      subjects[strength].push_back(fmt::format("each node's '{}'", program.event_names[line.second]));
    } else {
      subjects[strength].emplace_back(line.first == Subject::nodes ? "each node" : "each channel");
    }
  }
  std::vector<std::string> parts;
  parts.reserve(subjects.size());
  for (const auto& [strength, names] : subjects) {
    parts.push_back(fmt::format("{} for {}", strength == Strength::weak ? "weak" : "strong", fmt::join(names, ", ")));
  }
  return parts.empty() ? "none" : fmt::to_string(fmt::join(parts, "; "));
}

}  // namespace riffle::verify
