// Random walks, each with weights of its own for the kinds of step and the channels (Holzmann, Joshi and Groce's swarm
// verification, and Groce's swarm testing). A deep bug needs some things to happen often and others hardly at all,
// which a walk that treats all steps alike almost never does.
//
// Half of the walks go on from where an earlier one came to a state that the claims had not seen the like of.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <random>
#include <span>
#include <unordered_map>
#include <vector>

#include "verify/plan/pass.hpp"
#include "verify/random/rule_stepper.hpp"

namespace riffle::verify::random {

// Whether a walk tests the claim case as it goes. Others are judged on whole runs.
bool is_tested_on_the_way(const ClaimCase& claim_case);

struct Run {
  std::size_t initiator_set = 0;
  std::vector<std::size_t> ways;  // of each node to start
  std::vector<system::Values> states;
  std::vector<system::Label> labels;  // of the steps between them

  std::optional<std::size_t> broken;  // the claim case that its last state or step violates
  bool fails = false;                 // it has come to a run-time error: in its last state, or in a step from there
};

// The same seed gives the same runs.
class Swarm {
 public:
  Swarm(const system::ReferenceSystem& reference, std::span<const ClaimCase> claim_cases,
        std::span<const std::vector<bool>> initiator_sets, std::uint64_t seed);

  // The claim cases that are not `open` are not tested. The run is good until the next call.
  const Run& walk(const std::vector<bool>& open);

  [[nodiscard]] system::State decode(const system::Values& state) { return stepper_->rules().fields().decode(state); }
  [[nodiscard]] const system::Action& action(system::Label label) { return stepper_->rules().action_of(label); }
  // Whether few states can follow this one. If so, it counts the work of the plain interpreter on them.
  bool has_small_future(const system::State& state);

  std::uint64_t below(std::uint64_t bound) { return random_() % bound; }
  [[nodiscard]] std::uint64_t work() const { return work_ + stepper_->work(); }

 private:
  // What the conditions on single states say.
  struct Judgement {
    bool dropped = false;
    bool stops = false;
    bool fails = false;
    std::vector<std::size_t> broken;
  };

  void renew();
  [[nodiscard]] eval::Value observe(eval::NodeId node, eval::Value local) const;
  eval::Snapshot snapshot(const system::Values& state);
  const Judgement& judge(const system::Values& state);
  bool breaks(lang::Demand demand, const std::vector<bool>& open, const system::Values& state,
              const system::Values* next = nullptr);
  bool begin();
  void go_on(const std::vector<bool>& open, std::size_t scale, std::size_t& novel_after);
  void keep(std::size_t steps);
  const RuleStepper::Step* choose(std::span<const RuleStepper::Step> steps, system::Values& state);

  const system::ReferenceSystem& reference_;
  std::span<const ClaimCase> claim_cases_;
  std::span<const std::vector<bool>> initiator_sets_;
  std::vector<std::pair<lang::Cutoff::Kind, eval::Condition>> cutoffs_;
  std::vector<const eval::Condition*> watched_;
  bool reads_channels_ = false;
  std::vector<std::array<std::vector<system::Way>, 2>> ways_;  // of each node, by whether it initiates

  std::mt19937_64 random_;
  std::uint64_t work_ = 0;
  std::unique_ptr<RuleStepper> stepper_;
  std::vector<std::vector<std::optional<eval::Value>>> observations_;  // by node and number
  std::unordered_map<std::vector<std::uint64_t>, Judgement, boost::hash<std::vector<std::uint64_t>>> judgements_;
  std::vector<std::uint64_t> key_;

  std::uint64_t weights_ = 0;  // a seed, from which each weight follows
  Run run_;
  std::deque<Run> novel_;  // the latest runs that end in such a state
  std::size_t novel_fields_ = 0;
};

}  // namespace riffle::verify::random
