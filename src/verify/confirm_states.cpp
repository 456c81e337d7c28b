#include "verify/confirm_states.hpp"

#include <algorithm>
#include <optional>
#include <set>

namespace riffle::verify {
namespace {

using eval::Truth;
using system::State;
using system::Step;
using Kind = lang::Cutoff::Kind;

// The states met so far, handed out breadth first.
class Frontier {
 public:
  void add(State state) {
    if (const auto [place, added] = seen_.insert(std::move(state)); added) {
      order_.push_back(&*place);
    }
  }
  const State* next() { return taken_ < order_.size() ? order_[taken_++] : nullptr; }

 private:
  std::set<State> seen_;
  std::vector<const State*> order_;
  std::size_t taken_ = 0;
};

// A depth-first search for a goal that leaves an answer for every state it enters, so that asking from each state of a
// graph takes linear time in all. As in Gabow's path-based algorithm, a state stays open until its strongly connected
// component is exhausted; until then it can reach the state being visited.
class Descent {
 public:
  explicit Descent(std::map<State, bool>& known) : known_(&known) {}

  // Whether the state is open. The step to it then closes a cycle.
  bool rejoins(const State& state) {
    const auto found = open_.find(state);
    while (found != open_.end() && roots_.back() > found->second) {
      roots_.pop_back();
    }
    return found != open_.end();
  }

  void enter(State state, std::vector<Step> steps) {
    if (const auto [entry, added] = open_.emplace(std::move(state), order_.size()); added) {
      roots_.push_back(order_.size());
      path_.emplace_back(order_.size(), std::move(steps));
      order_.push_back(entry);
    }
  }

  std::optional<State> next() {
    for (; !path_.empty(); path_.pop_back()) {
      auto& [place, steps] = path_.back();
      if (!steps.empty()) {
        State state = std::move(steps.back().next);
        steps.pop_back();
        return state;
      }
      if (roots_.back() == place) {
        roots_.pop_back();
        close(place, false);
      }
    }
    return std::nullopt;
  }

  void succeed() { close(0, true); }

 private:
  using Places = std::map<State, std::size_t>;

  void close(std::size_t from, bool answer) {
    for (; order_.size() > from; order_.pop_back()) {
      known_->emplace(std::move(open_.extract(order_.back()).key()), answer);
    }
  }

  std::map<State, bool>* known_;
  Places open_;  // each with its place in order_
  std::vector<Places::iterator> order_;
  std::vector<std::size_t> roots_;                               // where each open component begins
  std::vector<std::pair<std::size_t, std::vector<Step>>> path_;  // with the steps not yet followed
};

}  // namespace

bool takes(const Step& step, const eval::Did& did) {
  return step.event.runs_code() && step.event.node == did.node &&
         (step.outcome.name == did.name || std::ranges::count(step.outcome.marks, did.name) > 0);
}

Referee::Referee(const system::World& world, const search::Limits& limits) : world_(world), limits_(limits) {
  for (std::uint32_t cutoff = 0; cutoff < world.machine().program().cutoffs.size(); ++cutoff) {
    cutoffs_.push_back(eval::cutoff_condition(world.machine(), cutoff));
  }
}

const lang::Cutoff* Referee::cutoff(Kind kind, const State& state) const {
  for (std::size_t i = 0; i < cutoffs_.size(); ++i) {
    const lang::Cutoff& cutoff = world_.machine().program().cutoffs[i];
    if (cutoff.kind == kind) {
      const eval::Snapshot now = world_.snapshot(state);
      if (eval::test(world_.machine(), cutoffs_[i], {&now}) == (kind == Kind::stop)) {
        return &cutoff;
      }
    }
  }
  return nullptr;
}

bool Referee::is_final(const State& state) const {
  return cutoff(Kind::stop, state) == nullptr && system::is_final(world_.steps(state));
}

template <class Question>
auto Referee::ask(Question question, const eval::Condition& condition, const State& state, const State* next) {
  const std::vector<eval::Formula> goals = eval::goals(world_.machine(), condition);
  std::vector<Truth> answers;
  for (const eval::Formula& goal : goals) {
    const bool fails = looks_for_errors_ && goal.op == eval::Formula::Op::condition &&
                       reaches(prospects_of(goal, Target::error), state);
    answers.push_back(fails ? Truth::failed : can(goal, Target::goal_or_stop, state));
  }
  const eval::Snapshot before = world_.snapshot(state);
  const eval::Snapshot after = next == nullptr ? eval::Snapshot{} : world_.snapshot(*next);
  try {
    return question(world_.machine(), condition,
                    eval::Situation{&before, next == nullptr ? nullptr : &after, &answers});
  } catch (const eval::FailingGoal& failing) {
    throw eval::Failure(prospects_of(goals[failing.goal], Target::error).failure.value());
  }
}

Truth Referee::decide(const eval::Condition& condition, const State& state, const State* next) {
  return ask(eval::decide, condition, state, next);
}

std::vector<eval::Reading> Referee::readings(const eval::Condition& condition, const State& state, const State* next) {
  return ask(eval::readings, condition, state, next);
}

std::string Referee::false_conjunct(const eval::Condition& condition, const State& state, const State* next) {
  return ask(eval::false_conjunct, condition, state, next);
}

Truth Referee::recovers(const eval::Condition& condition, const State& from) {
  return can({eval::Formula::Op::condition, condition}, Target::goal, from);
}

Truth Referee::can(const eval::Formula& goal, Target sure, const State& from) {
  if (reaches(prospects_of(goal, sure), from)) {
    return Truth::yes;
  }
  return met_unknown_ && reaches(prospects_of(goal, Target::goal_or_cut), from) ? Truth::unknown : Truth::no;
}

bool Referee::is_cut(const Step& step) const try {
  return !step.arrives() || cutoff(Kind::constraint, step.next) != nullptr;
} catch (const eval::Failure&) {
  return true;
}

// Whether this one state is what is looked for. If not, `steps` are its steps that lead to another.
bool Referee::settles(Prospects& prospects, const State& state, std::vector<Step>& steps) {
  const eval::Formula& goal = prospects.goal;
  const bool is_did = goal.op == eval::Formula::Op::did;
  Truth here = Truth::no;
  bool stops = true;
  try {
    stops = cutoff(Kind::stop, state) != nullptr;
    here = is_did ? Truth::no : decide(goal.condition, state);
  } catch (const eval::Failure& failure) {
    prospects.failure = prospects.failure.value_or(failure);
    here = Truth::failed;
  }
  if (here == (prospects.target == Target::error ? Truth::failed : Truth::yes) ||
      (stops && prospects.target == Target::goal_or_stop)) {
    return true;
  }
  steps = stops ? std::vector<Step>() : world_.steps(state);
  const bool unknown = std::erase_if(steps, [&](const Step& step) { return is_cut(step); }) > 0 || stops ||
                       here == Truth::unknown || here == Truth::failed;
  met_unknown_ |= unknown;
  return (unknown && prospects.target == Target::goal_or_cut) ||
         (is_did && std::ranges::any_of(steps, [&](const Step& step) { return takes(step, goal.did); }));
}

Referee::Prospects& Referee::prospects_of(const eval::Formula& goal, Target target) {
  const auto found = std::ranges::find_if(prospects_, [&](const Prospects& other) {
    return other.target == target && other.goal.op == goal.op && other.goal.condition == goal.condition &&
           other.goal.did == goal.did;
  });
  return found == prospects_.end() ? prospects_.emplace_back(Prospects{goal, target}) : *found;
}

bool Referee::reaches(Prospects& prospects, const State& from) {
  std::map<State, bool>& known = prospects.known;
  Descent descent(known);
  for (std::optional<State> state = from; state; state = descent.next()) {
    limits_.check();
    std::vector<Step> steps;
    const auto answer = known.find(*state);
    if (answer != known.end() ? answer->second : !descent.rejoins(*state) && settles(prospects, *state, steps)) {
      known.emplace(std::move(*state), true);
      descent.succeed();
      return true;
    }
    if (answer == known.end()) {
      descent.enter(std::move(*state), std::move(steps));
    }
  }
  return false;
}

bool Referee::reachable(const eval::Condition& condition) {
  Frontier frontier;
  for (const system::Start& start : world_.starts(world_.machine().instance().initiators)) {
    if (start.failure() == nullptr) {
      frontier.add(start.state);
    }
  }
  while (const State* state = frontier.next()) {
    limits_.check();
    if (cutoff(Kind::constraint, *state) != nullptr) {
      continue;
    }
    if (decide(condition, *state) != Truth::no) {
      return true;
    }
    for (Step& step : cutoff(Kind::stop, *state) == nullptr ? world_.steps(*state) : std::vector<Step>{}) {
      if (step.arrives()) {
        frontier.add(std::move(step.next));
      }
    }
  }
  return false;
}

}  // namespace riffle::verify
