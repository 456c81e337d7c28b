// Claims about single states and steps, and about what can still happen.
#include <algorithm>

#include "verify/symbolic/analysis.hpp"

namespace riffle::verify::symbolic {
namespace {

using lang::ClaimKind;

constexpr float longest_future = 20'000;  // states

// The ways to choose, for each map, one of the targets of each value: its first, or its second, and so on.
std::vector<std::vector<Conditions::Rewrite>> rewrites_of(std::span<LocalMap* const> maps) {
  std::vector<std::vector<Conditions::Rewrite>> ways(1);
  for (LocalMap* map : maps) {
    std::vector<Conditions::Rewrite> own;
    for (const Number from : map->used.values()) {
      for (std::size_t nth = 0; const Number to : (*map)(from)) {
        own.resize(std::max(own.size(), nth + 1), {map->level()});
        own[nth++].pairs.emplace_back(from, to);
      }
    }
    for (const std::vector<Conditions::Rewrite>& way : std::exchange(ways, {})) {
      for (const Conditions::Rewrite& rewrite : own) {
        ways.emplace_back(way).push_back(rewrite);
      }
    }
  }
  return ways;
}

}  // namespace

Set Analysis::where(const eval::Condition& condition, bool truth, std::optional<Set> among) {
  return space_.conditions->where(
      {condition, truth, std::move(among), {}, false, [this](const eval::Formula& goal) { return can(goal); }});
}

Set Analysis::can(const eval::Formula& goal) {
  for (const Outlook& known : outlooks_) {
    if (known.goal.op == goal.op && known.goal.condition == goal.condition && known.goal.did == goal.did) {
      return known.states;
    }
  }
  const auto does_it = [&](const Event& event) { return space_.events.action(event.action).is(goal.did); };
  const Set now = goal.op == eval::Formula::Op::did ? Steps(graph_, does_it).before(graph_.reachable, graph_.reachable)
                                                    : where(goal.condition);
  const Set states = space_.steps->backward(now | space_.stops(), graph_.reachable);
  if (!(space_.cutting - states).empty()) {
    throw NoSymbolicForm{"the answer to a can(...) lies beyond a cutoff"};
  }
  return outlooks_.emplace_back(Outlook{goal, states}).states;
}

// Event by event, with each primed value read through the event's maps. No condition can see a tick or a round begin.
Set Analysis::breaking_steps(const eval::Condition& condition) {
  std::vector<Set> found;
  for (std::size_t index = 0; index < space_.events.all.size(); ++index) {
    const Event& event = space_.events.all[index];
    const bool unseen = event.turn == Turn::tick || event.turn == Turn::unhurried;
    if (!space_.steps->chosen()[index]) {
      continue;
    }
    for (auto& rewrites : rewrites_of(unseen ? std::span<LocalMap* const>() : event.maps)) {
      Set among = graph_.turns[event.turn] & event.views;
      if (graph_.drops) {
        among = space_.conditions->where_all(lang::Cutoff::Kind::constraint, true, among, rewrites);
      }
      found.push_back(space_.conditions->where({condition, false, among, std::move(rewrites)}));
    }
  }
  return Set::union_of(std::move(found));
}

// To confirm what can or cannot still happen, the plain interpreter lists all states after the last one. If they are
// many, the run goes on within the goal until only steps that can recur are left.
void Analysis::shorten_future(Walk& walk, const Set& goal) {
  const Set& all = graph_.reachable;
  const Set future = space_.steps->forward(Set::single(space_.forest, space_.fields.tuple(walk.state())), all, all);
  if (space_.forest[future.edge().node].tuples <= longest_future) {
    return;
  }
  std::vector<bool> passing = recurrent();
  passing.flip();
  const Set unsettled = Steps(graph_, both(passing, space_.steps->chosen())).before(future, future);
  const std::size_t steps = walk.trace.steps.size();
  walk.reach(walk.everywhere(), {(goal & future) - space_.steps->backward(unsettled, future)}, {future});
  walk.trace.shortest = walk.trace.steps.size() == steps;
}

Finding Analysis::of_states(const ClaimCase& claim_case) {
  const eval::Condition& condition = claim_case.what.condition.value();
  const lang::Demand demand = lang::traits_of(claim_case.kind).demand;
  const bool sought = claim_case.kind == ClaimKind::reachable;
  Finding finding;
  if (demand == lang::Demand::every_step) {
    finding.where = breaking_steps(condition);
    finding.has_subject = space_.transitions > 0;
  } else if (demand == lang::Demand::final_states) {
    finding.where = where(condition, false, space_.final);
    finding.has_subject = !space_.final.empty();
  } else {
    finding.where = where(condition, sought);
  }
  finding.violated = finding.where.empty() == sought;
  if (finding.where.empty()) {
    return finding;
  }
  finding.show = [this, goal = finding.where, demand, &claim_case, &condition](Walk& walk) {
    walk.reach(goal);
    if (claim_case.uses_can) {
      shorten_future(walk, goal);
    }
    if (demand != lang::Demand::every_step) {
      return;
    }
    const ReferenceModel& model = *walk.trace.reference_model;
    const eval::Snapshot now = model.reference.snapshot(walk.state());
    walk.end_with([&](const system::Step& step) {
      const eval::Snapshot next = model.reference.snapshot(step.next);
      return step.arrives() && graph_.reachable.contains(space_.fields.tuple(step.next)) &&
             !eval::test(model.machine, condition, {&now, &next});
    });
  };
  return finding;
}

Finding Analysis::of_recovery(const ClaimCase& claim_case) {
  const Set sure = space_.steps->backward(where(claim_case.what.condition.value()), graph_.reachable);
  Finding finding;
  finding.where = graph_.reachable - sure;
  if (!finding.where.empty()) {
    finding.where -= space_.steps->backward(space_.cutting, graph_.reachable);
    finding.violated = !finding.where.empty();
    finding.doubt = finding.violated ? "" : answer_is_cut;
  }
  if (finding.violated) {
    finding.show = [this, goal = finding.where](Walk& walk) {
      walk.reach(goal);
      shorten_future(walk, goal);
    };
  }
  return finding;
}

}  // namespace riffle::verify::symbolic
