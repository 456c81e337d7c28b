// Questions about single states of a plain world: the user's cutoffs, conditions, and what can still happen.
#pragma once

#include <list>
#include <map>
#include <vector>

#include "eval/explain.hpp"
#include "search/limits.hpp"
#include "system/world.hpp"

namespace riffle::verify {

bool takes(const system::Step& step, const eval::Did& did);

// Its methods throw eval::Failure and search::Stopped.
class Referee {
 public:
  Referee(const system::World& world, const search::Limits& limits);

  // The constraint that drops the state, or the stop that ends the search at it; null if there is none.
  [[nodiscard]] const lang::Cutoff* cutoff(lang::Cutoff::Kind kind, const system::State& state) const;
  [[nodiscard]] bool is_final(const system::State& state) const;

  // `next` is for a step claim.
  bool test(const eval::Condition& condition, const system::State& state, const system::State* next = nullptr);
  std::vector<eval::Reading> readings(const eval::Condition& condition, const system::State& state,
                                      const system::State* next = nullptr);

  // Whether the goal, a `condition` or a `did`, can come true from here. What lies past a cutoff or a run-time error
  // is unknown, so reaching one counts.
  bool can(const eval::Formula& goal, const system::State& from);

  // Whether some reachable state has the condition.
  bool reachable(const eval::Condition& condition);

 private:
  struct Prospects {
    eval::Formula goal;
    std::map<system::State, bool> known;
  };

  template <class Question>
  auto ask(Question question, const eval::Condition& condition, const system::State& state, const system::State* next);
  bool settles(const eval::Formula& goal, const system::State& state, std::vector<system::Step>& steps);

  const system::World& world_;
  const search::Limits& limits_;
  std::vector<eval::Condition> cutoffs_;  // parallel to Program::cutoffs
  std::list<Prospects> prospects_;        // a list, because one search may begin another
};

}  // namespace riffle::verify
