#include "verify/plan/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <cstdint>
#include <optional>
#include <utility>

#include "eval/machine.hpp"
#include "instance/limits.hpp"
#include "lang/text.hpp"

namespace riffle::verify {
namespace {

using lang::Error;
using lang::Setting;
using Assignments = std::vector<std::string>;

// For a parameter that is a set, `2..5` is one value, and no range.
std::optional<std::pair<int, int>> range_of(const lang::Program& program, const Setting& line) {
  const auto parameter = std::ranges::find(program.parameters, parameter_of(line), &lang::Field::name);
  if (line.key != "set" || parameter == program.parameters.end()) return std::nullopt;
  using enum lang::Type::Kind;
  const lang::Type& type = parameter->type->kind == optional ? *parameter->type->parts[0] : *parameter->type;
  const std::string value = line.value.substr(line.value.find('=') + 1);
  const std::size_t dots = value.find("..");
  if ((type.kind != integer && type.kind != boolean) || dots == std::string::npos) return std::nullopt;
  const auto low = lang::to_integer(boost::trim_copy(value.substr(0, dots)));
  const auto high = lang::to_integer(boost::trim_copy(value.substr(dots + 2)));
  if (!low && !high) return std::nullopt;  // an expression with a range inside it
  if (!low || !high) {
    throw Error(line.where, fmt::format("in '{}', both ends of the range must be whole numbers", line.value));
  }
  if (*high < *low) {
    throw Error(line.where, fmt::format("the range {}..{} is empty", *low, *high), "put the smaller number first");
  }
  return std::pair(*low, *high);
}

// The first parameter by name changes slowest, so that the order of the options does not sway the family's.
std::vector<Assignments> all_assignments(const lang::Program& program, std::vector<Setting> settings) {
  std::ranges::sort(settings, {}, parameter_of);
  std::vector<Assignments> all(1);
  for (const Setting& line : settings) {
    const auto range = range_of(program, line);
    if (!range) continue;
    instance::enforce_limit(all.size() * (1.0 + range->second - range->first), instance::max_variants,
                            "choices of values for its parameters", line.where, "take shorter ranges");
    for (const Assignments& earlier : std::exchange(all, {})) {
      for (std::int64_t value = range->first; value <= range->second; ++value) {
        all.emplace_back(earlier).push_back(fmt::format("{}={}", parameter_of(line), value));
      }
    }
  }
  return all;
}

// One assignment at a time, so that a fault on the command line, which has no place, can be blamed on its option.
std::vector<eval::Value> values_of(const lang::Program& program, const std::vector<Setting>& settings) {
  std::vector<Setting> assignments;
  std::vector<eval::Value> values = eval::parameter_values(program, assignments);
  for (const Setting& line : settings) {
    if (line.key != "set") {
      continue;
    }
    assignments.push_back(line);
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
  for (const Assignments& assignments : all_assignments(program, settings)) {
    const auto& values = values_[assignments] = values_of(program, narrowed(settings, assignments));
    variants_.push_back({.assignments = assignments, .fixed_size = eval::fixed_size(program, values)});
  }
}

const std::vector<eval::Value>& Parameters::on(const eval::Instance& instance) const {
  // The spec of an `only where` has no ranges, but sees the instances of a check that may.
  return values_.size() == 1 ? values_.begin()->second : values_.at(instance.assignments);
}

std::string parameter_of(const Setting& line) { return boost::trim_copy(line.value.substr(0, line.value.find('='))); }

std::vector<Setting> narrowed(std::vector<Setting> settings, const Assignments& assignments) {
  for (Setting& line : settings) {
    for (const std::string& assignment : assignments) {
      if (line.key == "set" && assignment.starts_with(parameter_of(line) + "=")) line.value = assignment;
    }
  }
  return settings;
}

}  // namespace riffle::verify
