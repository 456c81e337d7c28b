#include "verify/plan/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <cstdint>
#include <optional>
#include <utility>

#include "eval/machine.hpp"
#include "instance/limits.hpp"
#include "instance/scanner.hpp"
#include "lang/text.hpp"

namespace riffle::verify {
namespace {

using lang::Error;
using lang::Setting;
using Assignments = std::vector<std::string>;

// `NAME = VALUE`. Unless the value is a range, it is an expression, and left to the language's parser.
struct SetLine {
  Setting setting;
  std::string parameter;
  std::optional<int> low;  // the two sides of a `..`, where they are whole numbers
  std::optional<int> high;
};

SetLine parse_set(const Setting& setting) {
  instance::Scanner scanner(setting);
  SetLine line{.setting = setting, .parameter = std::string(scanner.text("="))};
  scanner.accept("=");
  const std::string_view first = scanner.text("..");
  if (scanner.accept("..")) {
    line.low = lang::to_integer(first);
    line.high = lang::to_integer(scanner.text());
  }
  return line;
}

Setting with_value(const SetLine& line, const Assignments& assignments) {
  Setting setting = line.setting;
  for (const std::string& assignment : assignments) {
    if (assignment.starts_with(line.parameter + "=")) setting.value = assignment;
  }
  return setting;
}

// For a parameter that is a set, `2..5` is one value, and no range.
std::optional<instance::Range> range_of(const lang::Program& program, const SetLine& parsed) {
  const auto& [line, name, low, high] = parsed;
  const auto parameter = std::ranges::find(program.parameters, name, &lang::Field::name);
  if (parameter == program.parameters.end()) return std::nullopt;
  using enum lang::Type::Kind;
  const lang::Type& type = parameter->type->kind == optional ? *parameter->type->parts[0] : *parameter->type;
  if (type.kind != integer && type.kind != boolean) return std::nullopt;
  if (!low && !high) return std::nullopt;  // an expression, perhaps with a range inside it
  if (!low || !high) {
    throw Error(line.where, fmt::format("in '{}', both ends of the range must be whole numbers", line.value));
  }
  if (*high < *low) {
    throw Error(line.where, fmt::format("the range {}..{} is empty", *low, *high), "put the smaller number first");
  }
  return instance::Range{.low = *low, .high = *high};
}

// The first parameter by name changes slowest, so that the order of the options does not sway the family's.
std::vector<Assignments> all_assignments(const lang::Program& program, std::vector<SetLine> lines) {
  std::ranges::sort(lines, {}, &SetLine::parameter);
  std::vector<Assignments> all(1);
  for (const SetLine& line : lines) {
    const auto range = range_of(program, line);
    if (!range) continue;
    instance::enforce_limit(all.size() * (1.0 + range->high - range->low), instance::max_variants,
                            "choices of values for its parameters", line.setting.where, "take shorter ranges");
    for (const Assignments& earlier : std::exchange(all, {})) {
      for (std::int64_t value = range->low; value <= range->high; ++value) {
        all.emplace_back(earlier).push_back(fmt::format("{}={}", line.parameter, value));
      }
    }
  }
  return all;
}

// One assignment at a time, so that a fault on the command line, which has no place, can be blamed on its option.
std::vector<eval::Value> values_of(const lang::Program& program, const std::vector<SetLine>& lines,
                                   const Assignments& chosen) {
  std::vector<Setting> assignments;
  std::vector<eval::Value> values = eval::parameter_values(program, assignments);
  for (const SetLine& set : lines) {
    const Setting& line = assignments.emplace_back(with_value(set, chosen));
    try {
      values = eval::parameter_values(program, assignments);
    } catch (const Error& error) {
      if (line.where.source) {
        throw;
      }
      throw Error(
          fmt::format("--set {}: {}", line.value, boost::erase_first_copy(std::string(error.what()), "error: ")));
    }
  }
  return values;
}

}  // namespace

Parameters::Parameters(const lang::Program& program, const std::vector<Setting>& settings) {
  std::vector<SetLine> lines;
  for (const Setting& setting : settings) {
    if (setting.key == "set") lines.push_back(parse_set(setting));
  }
  for (const Assignments& assignments : all_assignments(program, lines)) {
    const auto& values = values_[assignments] = values_of(program, lines, assignments);
    variants_.push_back({.assignments = assignments, .fixed_size = eval::fixed_size(program, values)});
  }
}

const std::vector<eval::Value>& Parameters::on(const eval::Instance& instance) const {
  // The spec of an `only where` has no ranges, but sees the instances of a check that may.
  return values_.size() == 1 ? values_.begin()->second : values_.at(instance.assignments);
}

std::string parameter_of(const Setting& line) { return parse_set(line).parameter; }

std::vector<Setting> narrowed(std::vector<Setting> settings, const Assignments& assignments) {
  for (Setting& line : settings) {
    if (line.key == "set") line = with_value(parse_set(line), assignments);
  }
  return settings;
}

}  // namespace riffle::verify
