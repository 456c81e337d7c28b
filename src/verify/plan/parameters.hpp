// The values that a check's `set` lines give to the parameters. A range makes a parameter part of the family.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "eval/value.hpp"
#include "instance/family.hpp"

namespace riffle::verify {

class Parameters {
 public:
  Parameters() = default;
  Parameters(const lang::Program& program, const std::vector<lang::Setting>& settings);  // throws lang::Error

  // One for each choice of values from the ranges, smallest first; without a range, just one with no assignment.
  [[nodiscard]] const std::vector<instance::Variant>& variants() const { return variants_; }

  // The values of Program::parameters on an instance of the check's family.
  [[nodiscard]] const std::vector<eval::Value>& on(const eval::Instance& instance) const;

 private:
  std::vector<instance::Variant> variants_;
  std::map<std::vector<std::string>, std::vector<eval::Value>> values_;  // by a variant's assignments
};

// The name that a `set` line assigns to.
std::string parameter_of(const lang::Setting& line);

// The settings, with each range replaced by the value that these assignments give its parameter.
std::vector<lang::Setting> narrowed(std::vector<lang::Setting> settings, const std::vector<std::string>& assignments);

}  // namespace riffle::verify
