// The steps of one state at a time, from remembered rules. They come in an order that depends on the state alone, and
// not on what was asked before.
#pragma once

#include <span>
#include <vector>

#include "storage/index.hpp"
#include "system/rule_system.hpp"

namespace riffle::verify::random {

class RuleStepper {
 public:
  struct Step {
    system::Label label = 0;
    std::uint32_t first = 0;  // of its changes
    std::uint32_t count = 0;
    system::Rule sends;  // these are followed only if the step is taken
  };

  RuleStepper(const system::ReferenceSystem& reference, system::Watch watch);

  [[nodiscard]] system::RuleSystem& rules() { return rules_; }
  [[nodiscard]] std::size_t remembered() const { return answers_.size(); }
  [[nodiscard]] std::uint64_t work() const { return work_; }  // in rules looked up, and more for each that was new

  // Good until the next call. Those that are cut or fail are among them.
  std::span<const Step> steps(system::Values& state);
  [[nodiscard]] bool changes(const Step& step, const system::Values& state) const;
  void take(const Step& step, system::Values& state);

 private:
  struct Answer {
    std::uint32_t key = 0;  // into `keys_`: the rule, then the values of its scope
    std::uint32_t first = 0;
    std::uint32_t count = 0;
  };

  Answer resolve(system::Rule rule, const system::Values& state);
  void follow(system::Rule rule, system::Label label, system::Values& state);

  system::Coverage coverage_;
  system::RuleSystem rules_;
  storage::Index<std::uint32_t> index_;
  std::vector<Answer> answers_;
  std::vector<std::uint32_t> latest_;  // by rule: its last answer plus one. A step leaves most of them right.
  std::vector<std::uint32_t> keys_;
  std::vector<system::Effect> effects_;
  std::uint64_t work_ = 0;

  std::vector<Step> steps_;
  std::vector<system::Change> changes_;  // of all the steps
  std::vector<system::Change> chain_;    // along the way, with the values that they replaced
};

}  // namespace riffle::verify::random
