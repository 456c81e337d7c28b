#include "verify/trace/trace.hpp"

#include <algorithm>
#include <iterator>

#include "verify/plan/parameters.hpp"

namespace riffle::verify {
namespace {

std::vector<eval::Value> parameters(const lang::Program& program, const std::vector<lang::Setting>& settings) {
  std::vector<lang::Setting> assignments;
  std::ranges::copy_if(settings, std::back_inserter(assignments), [](const auto& line) { return line.key == "set"; });
  return eval::parameter_values(program, assignments);
}

system::Environment environment(const ReferenceModel& reference_model) {
  const system::Environment given = system::make_environment(*reference_model.program, reference_model.settings);
  return reference_model.with_clock ? system::with_clock(given) : given;
}

}  // namespace

ReferenceModel::ReferenceModel(std::shared_ptr<const lang::Program> program, std::vector<lang::Setting> settings,
                               eval::Instance instance, bool with_clock, const search::Limits& limits)
    : program(std::move(program)),
      settings(narrowed(std::move(settings), instance.assignments)),
      with_clock(with_clock),
      machine(*this->program, std::move(instance), parameters(*this->program, this->settings), true),
      reserve(limits.memory_check("a run was being written out")),
      reference(machine, environment(*this), [check = reserve] { check(0); }) {}

}  // namespace riffle::verify
