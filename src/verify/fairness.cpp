#include "verify/fairness.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <tuple>

namespace riffle::verify {
namespace {

using system::EventKind;
using Strength = lang::Fairness::Strength;
using Subject = lang::Fairness::Subject;
using Line = std::pair<Subject, lang::EventName>;

// The defaults, and the last `fair` line on each subject.
std::map<Line, Strength> lines_in_force(const lang::Program& program) {
  std::map<Line, Strength> lines{{{Subject::nodes, 0}, Strength::weak}, {{Subject::channels, 0}, Strength::weak}};
  for (const lang::Fairness& line : program.fairness) {
    lines[{line.subject, line.subject == Subject::event ? line.event : 0}] = line.strength;
  }
  std::erase_if(lines, [](const auto& line) { return line.second == Strength::none; });
  return lines;
}

}  // namespace

Duties::Duties(const Space& space, Cuts cuts)
    : ignored_(system::label_optional | (cuts == Cuts::excuse ? system::label_cut : 0)),
      of_action_(space.tables.action_count()) {
  std::map<Line, Strength> lines = lines_in_force(*space.pass.program);
  constexpr Line clock{Subject::nodes, 1};  // for rounds and ticks; no spec can write it
  lines[clock] = Strength::weak;
  std::map<std::pair<Line, std::uint32_t>, Duty> numbers;
  for (std::uint32_t number = 1; number < of_action_.size(); ++number) {
    const auto serve = [&](Line line, std::uint32_t owner) {
      if (const auto known = lines.find(line); known != lines.end()) {
        const auto [place, added] = numbers.emplace(std::pair(line, owner), static_cast<Duty>(size()));
        if (added) {
          strong_.push_back(known->second == Strength::strong);
        }
        of_action_[number].push_back(place->second);
      }
    };
    const system::Action& action = space.tables.action(number);
    if (action.kind == EventKind::round || action.kind == EventKind::tick) {
      serve(clock, static_cast<std::uint32_t>(action.kind));
    } else if (action.channel != system::no_channel) {
      serve({Subject::channels, 0}, action.channel);
    } else {
      serve({Subject::nodes, 0}, action.node);
    }
    for (const lang::EventName name : action.names) {
      serve({Subject::event, name}, action.node);
    }
  }
}

std::string describe_fairness(const lang::Program& program) {
  std::map<Strength, std::vector<std::string>> subjects;
  for (const auto& [line, strength] : lines_in_force(program)) {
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
