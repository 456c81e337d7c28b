#include "verify/explicit/ltl/lasso.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "verify/explicit/ltl/product_paths.hpp"

namespace riffle::verify {
namespace {

using Memory = PathQuery::Memory;

// A closed walk in a fair component. It goes to the nearest move that pays something still owed, again and again, and
// then home. The way may enable strong fairness sets, which are then owed too.
class Tour {
 public:
  Tour(const Runs& runs, const Automaton& automaton, const FairCycles& cycles, TraceBuilder& builder, std::uint32_t at)
      : runs_(runs),
        automaton_(automaton),
        cycles_(cycles),
        builder_(builder),
        home_(builder.at()),
        home_at_(at),
        at_(at),
        served_(runs.fairness_sets.size()) {
    for (const Edge& edge : runs.space.graph().edges[home_]) {
      std::ranges::copy(runs.fairness_sets.served_by(edge), std::inserter(owed_, owed_.end()));
    }
    // Every loop from here begins with one of these, so no other promise can be put off all the way round.
    for (const Transition& move : automaton[at]) {
      unkept_ |= move.promises;
    }
  }

  void walk() {
    do {
      go([&](StateId source, const Edge& edge, const Transition& move) {
        return owes() ? pays(source, edge, move) : edge.target == home_ && move.target == home_at_;
      });
    } while (owes() || builder_.at() != home_ || at_ != home_at_);
  }

 private:
  [[nodiscard]] bool owes() const { return unkept_ != 0 || !owed_.empty(); }

  [[nodiscard]] bool excused(FairnessSet fairness_set, StateId state) const {
    return !runs_.fairness_sets.strong(fairness_set) &&
           std::ranges::none_of(runs_.space.graph().edges[state], [&](const Edge& edge) {
             return std::ranges::contains(runs_.fairness_sets.served_by(edge), fairness_set);
           });
  }

  [[nodiscard]] bool pays(StateId source, const Edge& edge, const Transition& move) const {
    return (unkept_ & ~automaton_.put_off(move, runs_.letters.letter(source, edge))) != 0 ||
           std::ranges::any_of(runs_.fairness_sets.served_by(edge),
                               [&](FairnessSet fairness_set) { return owed_.contains(fairness_set); }) ||
           std::ranges::any_of(owed_, [&](FairnessSet fairness_set) { return excused(fairness_set, edge.target); });
  }

  // To a nearest move that fits. The memory after it also says which transition it took: its source and its place.
  void go(const auto& fits) {
    constexpr unsigned field = 16;
    constexpr Memory field_mask = (Memory{1} << field) - 1;
    static_assert(Automaton::most_states < field_mask && Automaton::most_choices < field_mask);
    const auto follow = [&](StateId source, Memory before, const Edge& edge, std::vector<Memory>& after) {
      for (Memory place = 1; const Transition& move : automaton_[before & field_mask]) {
        if (cycles_.together(home_, home_at_, edge.target, move.target) &&
            automaton_.allows(move, runs_.letters.letter(source, edge))) {
          after.push_back(move.target | (fits(source, edge, move) ? ((place << field) | before) << field : 0));
        }
        ++place;
      }
    };
    const std::size_t first = builder_.path.size();
    const Memory last = builder_.extend({follow, [](StateId, Memory memory) { return memory > field_mask; }}, at_);
    const Transition& move = automaton_[(last >> field) & field_mask][(last >> (2 * field)) - 1];
    at_ = move.target;
    unkept_ &= automaton_.put_off(move, runs_.letters.letter(builder_.path.back().first, builder_.path.back().second));
    for (const auto& step : std::span(builder_.path).subspan(first)) {
      settle(step.second);
    }
  }

  void settle(const Edge& taken) {
    for (const FairnessSet fairness_set : runs_.fairness_sets.served_by(taken)) {
      served_[fairness_set] = true;
    }
    std::erase_if(
        owed_, [&](FairnessSet fairness_set) { return served_[fairness_set] || excused(fairness_set, taken.target); });
    for (const Edge& edge : runs_.space.graph().edges[taken.target]) {
      std::ranges::copy_if(
          runs_.fairness_sets.served_by(edge), std::inserter(owed_, owed_.end()),
          [&](FairnessSet fairness_set) { return runs_.fairness_sets.strong(fairness_set) && !served_[fairness_set]; });
    }
  }

  const Runs& runs_;
  const Automaton& automaton_;
  const FairCycles& cycles_;
  TraceBuilder& builder_;
  StateId home_;
  std::uint32_t home_at_;
  std::uint32_t at_;
  Promises unkept_ = 0;
  std::set<FairnessSet> owed_;
  std::vector<bool> served_;
};

// An automaton may take some steps to settle, or several turns of the graph's loop to close its own. The same run is
// then told with a shorter loop that begins earlier.
void tighten(TraceBuilder& builder, std::size_t loop) {
  const auto same = [&](std::size_t a, std::size_t b) {
    const auto& [source, edge] = builder.path[a];
    return source == builder.path[b].first && edge.target == builder.path[b].second.target &&
           edge.label == builder.path[b].second.label;
  };
  const std::size_t length = builder.path.size() - loop;
  const auto repeats_after = [&](std::size_t period) {
    std::size_t at = loop + period;
    while (at < loop + length && same(at, at - period)) {
      ++at;
    }
    return at == loop + length;
  };
  std::size_t period = 1;
  while (length % period != 0 || !repeats_after(period)) {
    ++period;
  }
  while (loop > 0 && same(loop - 1, loop - 1 + period)) {
    --loop;
  }
  builder.trace.steps.resize(loop + period);
  builder.trace.loop = loop;
}

}  // namespace

Lassos::Lassos(const Runs& runs, std::size_t automaton) : runs_(runs), automaton_(&runs.automata[automaton]) {
  if (!runs.cyclic.empty()) {
    for (std::vector<std::uint32_t>& component : automaton_->accepting_components(runs.space.limits)) {
      if (cycles_.emplace_back(runs, automaton, std::move(component), FairCycles::Want::all).empty()) {
        cycles_.pop_back();
      }
    }
  }
}

bool Lassos::rests(StateId state, std::uint32_t at) {
  if (!runs_.fairness_sets.let_rest(runs_.space.graph().edges[state])) {
    return false;
  }
  const std::uint32_t valuation = runs_.letters.valuation(state);
  std::vector<bool>& accepts = accepts_for_ever_[valuation];
  if (accepts.empty()) {
    accepts = automaton_->accepts_for_ever(runs_.letters.letter(valuation), runs_.space.limits);
  }
  return accepts[at];
}

const FairCycles* Lassos::cycles_through(StateId state, std::uint32_t at) const {
  const auto found = std::ranges::find_if(cycles_, [&](const FairCycles& some) { return some.contains(state, at); });
  return found == cycles_.end() ? nullptr : &*found;
}

PathQuery Lassos::approach() {
  return in_step(*automaton_, runs_.letters,
                 [this](StateId state, Memory at) { return cycles_through(state, at) != nullptr || rests(state, at); });
}

std::size_t Lassos::distance() { return steps_to(runs_.space, *automaton_, approach()); }

void Lassos::show(TraceBuilder& builder) {
  const auto at =
      static_cast<std::uint32_t>(builder.begin(approach(), [](std::size_t) { return std::vector<Memory>{0}; }));
  const std::size_t loop = builder.path.size();
  builder.trace.loop = loop;
  if (!rests(builder.at(), at)) {
    Tour(runs_, *automaton_, *cycles_through(builder.at(), at), builder, at).walk();
    tighten(builder, loop);
  }
}

}  // namespace riffle::verify
