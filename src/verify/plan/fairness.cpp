#include "verify/plan/fairness.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace riffle::verify {

using Strength = lang::Fairness::Strength;
using Subject = lang::Fairness::Subject;

FairnessLines fairness_in_force(const lang::Program& program) {
  FairnessLines lines{{{Subject::nodes, 0}, Strength::weak}, {{Subject::channels, 0}, Strength::weak}};
  for (const lang::Fairness& line : program.fairness) {
    lines[{line.subject, line.subject == Subject::event ? line.event : 0}] = line.strength;
  }
  std::erase_if(lines, [](const auto& line) { return line.second == Strength::none; });
  return lines;
}

std::vector<FairnessDemand> demands_served(const FairnessLines& lines, const system::Action& action) {
  if (action.kind == system::EventKind::round || action.kind == system::EventKind::tick) {
    constexpr FairnessLine clock{Subject::nodes, 1};  // no spec can write it
    return {{clock, static_cast<std::uint32_t>(action.kind)}};
  }
  std::vector<FairnessDemand> served;
  const auto serve = [&](FairnessLine line, std::uint32_t owner) {
    if (const auto known = lines.find(line); known != lines.end()) {
      served.push_back({line, owner, known->second == Strength::strong});
    }
  };
  if (action.channel != system::no_channel) {
    serve({Subject::channels, 0}, action.channel);
  } else {
    serve({Subject::nodes, 0}, action.node);
  }
  for (const lang::EventName name : action.names) {
    serve({Subject::event, name}, action.node);
  }
  return served;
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
