#include "verify/symbolic/space.hpp"

#include <algorithm>

#include "verify/symbolic/views.hpp"

namespace riffle::verify::symbolic {
namespace {

using Kind = lang::Cutoff::Kind;

constexpr std::size_t first_quota = 256;
constexpr std::size_t growth_of_quota = 4;

}  // namespace

Space::Space(const Pass& pass, const system::ReferenceSystem& reference, const search::Limits& limits, LevelOrder order,
             diagram::Forest& forest, Initiators initiators)
    : pass(pass),
      limits(limits),
      initiators(initiators),
      forest(forest),
      fields(reference, std::move(order)),
      events(fields, forest),
      starts(fields, forest, initiators),
      graph{events, limits},
      coverage(*pass.program),
      evaluator_(reference.machine(), forest) {}

Set Space::begin() {
  Set all = starts.all();
  if (!std::ranges::contains(pass.program->cutoffs, Kind::initially, &lang::Cutoff::kind)) {
    return all;
  }
  return Conditions(fields, forest, evaluator_, all).where_all(Kind::initially, true, all);
}

// With one value changed.
bool Space::meets_constraints(std::vector<Number> tuple, Level level, Number value) const try {
  tuple[level] = value;
  const eval::Machine& machine = fields.reference.machine();
  for (std::uint32_t index = 0; index < pass.program->cutoffs.size(); ++index) {
    if (pass.program->cutoffs[index].kind == Kind::constraint) {
      forest.charge(8 * tuple.size());
      if (const eval::Snapshot state = fields.snapshot(tuple);
          !eval::test(machine, eval::cutoff_condition(machine, index), {&state})) {
        return false;
      }
    }
  }
  return true;
} catch (const eval::Failure&) {
  return false;
}

// All that the admitted values lead to, whatever the cutoffs. Layers are as in Steps::close(), but where the whole
// state lets an event happen has to be found for each.
Set Space::spread(const Set& from, Events::ValueTest admits) {
  const Set everything = Set::everything(forest);
  graph.forward = events.new_relation(std::move(admits));
  graph.drops = true;
  Set total;
  for (Set next = from; !next.empty() && (total | next) != total;) {
    const Set layer = graph.forward->closure(next, everything);
    total |= layer;
    graph.turns = Turns(events, layer);
    next = Steps(graph, [](const Event& event) { return event.turn != Turn::always; }).after(layer, everything);
  }
  return total;
}

void Space::apply_cutoffs(const Set& begun, const Set& wide, Conditions& on_wide) {
  const Set kept = on_wide.where_all(Kind::constraint, true, wide);
  Set going_on = on_wide.where_all(Kind::stop, false, kept);
  initial = begun & kept;
  graph.reachable = kept;
  if (going_on != wide) {
    graph.turns = Turns(events, going_on);
    graph.reachable = Steps(graph, any_event).forward(initial, going_on, kept);
    going_on &= graph.reachable;
  }
  graph.turns = going_on == graph.explored() ? graph.turns : Turns(events, going_on);
}

// Without cutoffs and views, one saturation finds all. A cutoff is a condition on whole states, which saturation cannot
// ask as it goes. So each round spreads from some of the values at each level, cuts the result down, and admits the
// values that are left. To spare rounds it admits more as it goes, up to a quota, if the constraints allow them in an
// initial state. The last round admits all values of all explored states, so its result is exact.
void Space::explore() {
  const auto has = [&](Kind kind) { return std::ranges::contains(pass.program->cutoffs, kind, &lang::Cutoff::kind); };
  const system::Environment& environment = fields.reference.environment();
  const bool all_local = !environment.instant && !environment.clocked && !environment.perfect_timeouts &&
                         std::ranges::none_of(pass.program->roles, &lang::Role::has_round);
  quota_ = has(Kind::constraint) || has(Kind::stop) ? first_quota : SIZE_MAX;
  Views views(events);
  const Set begun = begin();
  const Events::ValueTest admits = [this, sample = begun.any_tuple()](Level level, Number value) {
    return fields.admitted(level).size() < quota_ && (quota_ == SIZE_MAX || meets_constraints(sample, level, value));
  };
  for (bool more = true; more;) {
    // A value that is not admitted has no step, so it may have let time pass wrongly. Local events are never wrong.
    const Set wide = spread(all_local ? begun | graph.reachable : begun, admits);
    conditions.emplace(fields, forest, evaluator_, wide);
    apply_cutoffs(begun, wide, *conditions);
    const bool bitten = graph.explored() != wide;
    const auto values = bitten ? graph.explored().values(forest.levels()) : conditions->values();
    more = events.admit_all(values);
    more = views.learn(graph.explored(), values) || more;
    quota_ = std::max(quota_, growth_of_quota * std::ranges::max(values, {}, &std::vector<Number>::size).size());
    graph.drops = bitten && has(Kind::constraint);
  }
  start_is_cut = initial != begun;
  starts.cover(begun, coverage);
  const auto lacks_start = [&](const std::vector<bool>& set) { return !starts.of(set).meets(initial); };
  if (initial != starts.all() && (initiators.range != nullptr || std::ranges::any_of(initiators.sets, lacks_start))) {
    throw NoSymbolicForm{"an instance may have no initial state"};
  }
  conditions.emplace(fields, forest, evaluator_, graph.reachable, &coverage);
  survey();
}

void Space::survey() {
  const auto is_unplaced = [](const Event& event) { return event.fate == Event::Fate::unplaced; };
  if (!graph.turns.enabling(is_unplaced, Throttled::no).empty()) {
    Unplaced missing;
    for (const Event& event : events.all) {
      missing.channels.append_range(event.unplaced);
    }
    throw std::move(missing);
  }
  const Set everything = Set::everything(forest);
  const auto [count, taken] = Steps(graph, any_event).count(graph.reachable, everything, &LocalMap::used);
  transitions = count;
  for (std::size_t index = 0; index < taken.size(); ++index) {
    Event& event = events.all[index];
    event.taken = taken[index];
    for (const Event::Source& source : event.taken ? event.sources : std::vector<Event::Source>()) {
      coverage.add(events.points(event.own->used.has(source.value) ? source.points : 0));
    }
  }
  steps.emplace(graph, any_event);
  if (graph.drops) {
    dropped_ = steps->after(graph.reachable, everything) - graph.reachable;
    transitions = steps->count(graph.reachable, graph.reachable, &LocalMap::used).steps;
  }
  final = graph.explored() - graph.turns.enabling(&Event::is_step);
  failing = graph.turns.enabling([](const Event& event) { return event.fate == Event::Fate::fails; }, Throttled::no);
  cutting = stops() | cut_off(any_event);
}

Set Space::cut_off(const EventTest& chosen) {
  const auto is_held = [&](const Event& event) { return event.is_step() && chosen(event); };
  const Set held = graph.turns.enabling(is_held, Throttled::yes);
  return dropped_.empty() ? held : held | Steps(graph, chosen).before(dropped_, graph.reachable);
}

std::size_t Space::depth_of(const Set& states) {
  if (depths_.empty()) {
    depths_ = Steps(graph, any_event, one_each).forward(initial, graph.reachable, graph.reachable);
  }
  return static_cast<std::size_t>((depths_ & states).least_weight().value());
}

}  // namespace riffle::verify::symbolic
