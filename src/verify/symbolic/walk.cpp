#include "verify/symbolic/walk.hpp"

#include <algorithm>
#include <stdexcept>

namespace riffle::verify::symbolic {
namespace {

[[noreturn]] void disagree() { throw std::logic_error("the diagrams and the plain interpreter disagree about a run"); }

}  // namespace

Walk::Walk(Space& space) : space_(space) {
  eval::Instance instance = space.fields.reference.machine().instance();
  instance.initiators = space.initiators.sets.front();
  const Plan& plan = *space.pass.plan;
  trace.reference_model = std::make_shared<ReferenceModel>(plan.program, plan.settings, std::move(instance),
                                                           space.pass.with_clock, space.limits);
}

ProductArcs Walk::everywhere() const {
  return {{0, 0, space_.graph.reachable, std::make_shared<Steps>(*space_.steps)}};
}

void Walk::end_with(const std::function<bool(const system::Step&)>& fits) {
  space_.limits.check();
  std::vector<system::Step> steps = trace.reference_model->reference.steps(state());
  const auto step = std::ranges::find_if(steps, fits);
  if (step == steps.end()) {
    disagree();
  }
  trace.steps.push_back(std::move(*step));
}

void Walk::advance(const ProductArcs& arcs, const std::function<bool(const Position&, diagram::Weight)>& fits) {
  Position next;
  end_with([&](const system::Step& step) {
    next.tuple = step.arrives() ? space_.fields.tuple(step.next) : std::vector<Number>();
    return step.arrives() && std::ranges::any_of(arcs, [&](const ProductArc& arc) {
             const bool leaves = arc.from == here().at && arc.sources.contains(here().tuple);
             const std::optional<diagram::Weight> weight = leaves ? arc.steps->weight_of(step) : std::nullopt;
             next.at = arc.to;
             return weight && fits(next, *weight);
           });
  });
  path_.push_back(std::move(next));
}

// Saturation with weights gives each state its distance from the goal (Ciardo and Siminiceanu).
bool Walk::reach(const ProductArcs& arcs, const Positions& goal, const Positions& within, const Weigh& weigh,
                 const Weigh& weigh_start) {
  ProductArcs weighed = arcs;
  for (ProductArc& arc : weighed) {
    arc.steps = std::make_shared<Steps>(space_.graph, arc.steps->chosen(), weigh);
  }
  const Positions distances = backward(weighed, goal, within);
  if (path_.empty()) {
    const Set starts = distances[0] & space_.initial;
    if (starts.empty()) {
      return false;
    }
    trace.start = trace.reference_model->reference.starts(space_.initiators.sets.front())
                      .with(space_.starts.best(starts, weigh_start));
    path_.push_back({0, space_.fields.tuple(trace.start.state)});
  }
  const auto distance = [&](const Position& position) { return distances[position.at].weight_of(position.tuple); };
  for (auto left = distance(here()); left; left = distance(here())) {
    if (left == 0 && goal[here().at].contains(here().tuple)) {
      return true;
    }
    advance(weighed, [&](const Position& next, diagram::Weight weight) { return distance(next) == *left - weight; });
  }
  return false;
}

bool Walk::is_met(const Requirement& requirement, std::size_t since) const {
  const auto enables = [&](const Position& position) { return requirement.enabled.contains(position.tuple); };
  const std::span<const Position> loop = std::span(path_).subspan(since);
  if (requirement.strong ? std::ranges::none_of(loop, enables) : !std::ranges::all_of(loop, enables)) {
    return true;
  }
  for (std::size_t at = since; at < trace.steps.size(); ++at) {
    if (std::ranges::any_of(requirement.arcs, [&](const ProductArc& arc) {
          return arc.from == path_[at].at && arc.to == path_[at + 1].at && arc.sources.contains(path_[at].tuple) &&
                 arc.steps->weight_of(trace.steps[at]);
        })) {
      return true;
    }
  }
  return false;
}

// Meets the requirements one by one, and then goes back. If there is no way, the walk has left its component for a
// lower one, and begins its loop anew there. In a bottom component it succeeds.
void Walk::circle(const ProductArcs& arcs, const std::vector<Requirement>& requirements, const Positions& core) {
  trace.shortest = false;
  std::vector<Requirement> all = requirements;
  all.push_back({arcs, space_.graph.reachable});
  for (std::size_t home = trace.steps.size();;) {
    const auto open = std::ranges::find_if(all, [&](const Requirement& one) { return !is_met(one, home); });
    if (open == all.end() && here() == path_[home]) {
      trace.loop = home;
      return;
    }
    Positions goal(core.size());
    Positions serving(core.size());
    if (open == all.end()) {
      goal[path_[home].at] = Set::single(space_.forest, path_[home].tuple);
    } else {
      serving = before(open->arcs, core, core);
      for (std::size_t at = 0; at < core.size(); ++at) {
        goal[at] = open->strong ? serving[at] : serving[at] | (core[at] - open->enabled);
      }
    }
    if (!reach(arcs, goal, core)) {
      home = home == trace.steps.size() ? (disagree(), home) : trace.steps.size();
    } else if (serving[here().at].contains(here().tuple)) {
      advance(open->arcs, [&](const Position& next, auto) { return core[next.at].contains(next.tuple); });
    }
  }
}

}  // namespace riffle::verify::symbolic
