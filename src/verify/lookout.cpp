#include "verify/lookout.hpp"

#include <algorithm>

namespace riffle::verify {
namespace {

using lang::ClaimKind;
using search::Packed;

// Throws eval::Failure.
bool test_step(const Trace& trace, const eval::Condition& condition, const system::Step& step) {
  const eval::Snapshot now = trace.stage->world.snapshot(trace.state(trace.steps.size()));
  const eval::Snapshot next = trace.stage->world.snapshot(step.next);
  return eval::test(trace.stage->machine, condition, {&now, &next});
}

bool admitted(const Space& space, const Trace& trace, const system::State& state) {
  const eval::Snapshot snapshot = trace.stage->world.snapshot(state);
  bool all = true;
  for (const Question& constraint : space.constraints.questions) {
    all = eval::test(trace.stage->machine, *constraint.condition, {&snapshot}) && all;
  }
  return all;
}

}  // namespace

class alignas(64) Lookouts::Lookout final : public search::Observer {
 public:
  Lookout(Space& space, const Prospects* prospects)
      : space_(&space),
        on_states_(space.conditions(space.on_states.questions)),
        on_finals_(space.conditions(space.on_finals.questions)),
        on_steps_(space.conditions(space.on_steps.questions)),
        constraints_(space.conditions(space.constraints.questions)) {
    if (prospects != nullptr) {
      persistent_.emplace(space.tables, *prospects);
    }
  }

  bool on_state(StateId number, Packed state) override {
    const std::span<const Truth> answers = on_states_({state});
    note(space_->on_states, answers, number, found);
    return std::ranges::all_of(answers.subspan(space_->on_states.obligations.size()),
                               [](Truth stop) { return stop == Truth::no; });
  }

  void on_final(StateId number, Packed state) override {
    met_final_state = true;
    note(space_->on_finals, on_finals_({state}), number, explored);
    const system::Fields& fields = space_->tables.fields();
    for (system::ChannelId id = 0; id < space_->world.channels().size(); ++id) {
      for (const system::Transit& transit : fields.queue(id, state)) {
        unread.insert(eval::kind_of(transit.message));
      }
    }
  }

  void on_failure(StateId source) override { explored.push_back({space_->obligations.size(), source}); }

  bool admits(StateId source, Packed target) override {
    const std::span<const Truth> answers = constraints_({target});
    note(space_->constraints, answers, source, explored);
    return std::ranges::all_of(answers, [](Truth kept) { return kept == Truth::yes; });
  }

  void on_step(StateId source, Packed before, Packed after) override {
    note(space_->on_steps, on_steps_({before, after}), source, explored);
  }

  void reduce(Packed state, std::span<system::Label> labels) override {
    if (persistent_) {
      persistent_->choose(state, labels);
    }
  }

  struct Hit {
    std::size_t obligation;
    StateId state;
  };
  std::vector<Hit> explored;  // in the level being explored
  std::vector<Hit> found;     // in the next

  std::set<std::uint32_t> unread;
  bool met_final_state = false;

 private:
  void note(const Checklist& list, std::span<const Truth> answers, StateId state, std::vector<Hit>& hits) const {
    for (std::size_t i = 0; i < answers.size(); ++i) {
      if (answers[i] == Truth::failed) {
        hits.push_back({space_->obligations.size(), state});
      } else if (i < list.obligations.size() &&
                 (answers[i] == Truth::yes) ==
                     (space_->obligations[list.obligations[i]].kind == ClaimKind::reachable)) {
        hits.push_back({list.obligations[i], state});
      }
    }
  }

  Space* space_;
  Conditions on_states_;
  Conditions on_finals_;
  Conditions on_steps_;
  Conditions constraints_;
  std::optional<PersistentSets> persistent_;
};

Lookouts::Lookouts(Space& space, const Prospects* prospects) : space_(&space), reduces_(prospects != nullptr) {
  for (unsigned member = 0; member < space.team.size(); ++member) {
    each_.push_back(std::make_unique<Lookout>(space, prospects));
  }
}

Lookouts::~Lookouts() = default;

void Lookouts::attend(search::Search& search) {
  sightings_.assign(space_->obligations.size() + 1, {});
  for (const auto& lookout : each_) {
    lookout->explored.clear();
    lookout->found.clear();
    search.observers.push_back(lookout.get());
  }
  search.filters = !space_->constraints.questions.empty();
  search.watches_steps = !space_->on_steps.questions.empty();
  search.reduces = reduces_;
}

void Lookouts::gather(std::size_t depth) {
  for (const bool explored : {true, false}) {
    const std::size_t level = explored && depth > 0 ? depth - 1 : depth;
    for (const auto& lookout : each_) {
      std::vector<Lookout::Hit>& hits = explored ? lookout->explored : lookout->found;
      for (const auto& [obligation, state] : hits) {
        Sighting& sighting = sightings_[obligation];
        if (sighting.states.empty() || sighting.depth == level) {
          sighting.states.push_back(state);
          sighting.depth = level;
        }
      }
      hits.clear();
    }
  }
}

bool Lookouts::met_final_state() const { return std::ranges::any_of(each_, &Lookout::met_final_state); }

std::set<std::uint32_t> Lookouts::unread() const {
  std::set<std::uint32_t> all;
  for (const auto& lookout : each_) {
    all.insert(lookout->unread.begin(), lookout->unread.end());
  }
  return all;
}

bool Lookouts::violated(std::uint32_t claim) const {
  for (std::size_t i = 0; i < space_->obligations.size(); ++i) {
    const Obligation& obligation = space_->obligations[i];
    if (obligation.claim == claim && obligation.kind != ClaimKind::reachable && !sightings_[i].states.empty()) {
      return true;
    }
  }
  return false;
}

void Lookouts::conclude(Findings& findings, bool finished) const {
  for (const Checklist* list : {&space_->on_states, &space_->on_finals, &space_->on_steps}) {
    for (std::size_t i = 0; i < list->obligations.size(); ++i) {
      const std::size_t index = list->obligations[i];
      const eval::Condition* condition = list->questions[i].condition;
      const Sighting& sighting = sightings_[index];
      const ClaimKind kind = space_->obligations[index].kind;
      Finding& finding = findings[index];
      finding.violated = kind == ClaimKind::reachable ? finished && sighting.states.empty() : !sighting.states.empty();
      if (sighting.states.empty()) {
        continue;
      }
      finding.rank = sighting.depth;
      finding.show = [this, &sighting, kind, condition](Walker& walker) {
        walker.reach(sighting.states, sighting.depth);
        if (lang::traits_of(kind).demand == lang::Demand::every_step) {
          walker.end_with([&](const system::Step& step) {
            try {
              return step.arrives() && admitted(*space_, walker.trace, step.next) &&
                     !test_step(walker.trace, *condition, step);
            } catch (const eval::Failure&) {
              return false;
            }
          });
        }
      };
    }
  }
}

void Lookouts::show_failure(Walker& walker) const {
  const Sighting& sighting = sightings_.back();
  const Trace& trace = walker.trace;
  const auto fails = [](const auto& evaluate) {
    try {
      evaluate();
      return false;
    } catch (const eval::Failure&) {
      return true;
    }
  };
  if (std::ranges::count(sighting.states, no_state) > 0) {  // a constraint, on an initial state
    for (const system::Start& start : trace.stage->world.starts(trace.stage->machine.instance().initiators)) {
      if (fails([&] { admitted(*space_, trace, start.state); })) {
        walker.trace.start = start;
        break;
      }
    }
    return;
  }
  walker.reach(sighting.states, sighting.depth);
  // If no step is at fault, a condition on the state itself is.
  const eval::Snapshot last = trace.stage->world.snapshot(trace.state(trace.steps.size()));
  if (std::ranges::any_of(space_->on_states.questions, [&](const Question& question) {
        return fails([&] { eval::test(trace.stage->machine, *question.condition, {&last}); });
      })) {
    return;
  }
  walker.end_with([&](const system::Step& step) {
    return !step.throttled && (step.outcome.failure || fails([&] {
                                 for (const bool kept = admitted(*space_, trace, step.next);
                                      const Question& claim : space_->on_steps.questions) {
                                   static_cast<void>(kept && test_step(trace, *claim.condition, step));
                                 }
                               }));
  });
}

}  // namespace riffle::verify
