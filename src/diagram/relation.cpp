// Saturation (Ciardo, Lüttgen and Siminiceanu) closes each node under the transitions whose top level is its own, from
// the bottom up, and closes each node that a firing makes before it is used. Only closed nodes are ever stored, and
// those are few and small beside the layers of a breadth-first search. Staying within a set is Zhao and Ciardo's
// constrained saturation: the set's node is carried along, and is part of each question to the cache.
//
// Calls go strictly down the levels, so each level needs only one draft. Garbage is collected only in close(). There,
// all that is still needed lies in a draft or below an argument of the first call.
#include "diagram/relation.hpp"

#include <algorithm>
#include <bit>
#include <cassert>

namespace riffle::diagram {
namespace {

std::uint64_t sum(std::uint64_t a, std::uint64_t b) { return a + b < a ? ~std::uint64_t{0} : a + b; }

}  // namespace

Relation::Relation(Forest& forest, Direction direction, OnValue on_value)
    : forest_(&forest),
      backward_(direction == Direction::backward),
      on_value_(std::move(on_value)),
      tag_(forest.new_tags(modes)),
      parts_{{.tag = forest.new_tags(modes)}},
      levels_(forest.levels()),
      below_all_(on_value_ ? forest.levels() : 0) {}

void Relation::add(std::span<LocalMap* const> maps, const Set& guard, Weight weight) {
  assert(std::ranges::is_sorted(maps, std::less_equal(), &LocalMap::level));
  forest_->charge(16 * maps.size());
  const Part* part = &parts_.front();
  for (std::size_t left = maps.size(); left > 0; --left) {
    LocalMap* map = maps[left - 1];
    const Part*& known = known_parts_[{map, part}];
    if (known == nullptr) {
      known = &parts_.emplace_back(Part{map, part, map->level(), forest_->new_tags(modes)});
    }
    part = known;
  }
  const Level top = std::min({part->level, Level{(*forest_)[guard.edge().node].level}, forest_->levels() - 1});
  levels_[top].transitions.push_back({part, guard.edge().node, weight, static_cast<std::uint32_t>(guards_.size())});
  below_all_ = std::max(below_all_, top + 1);
  firsts_.push_back(part);
  guards_.push_back(guard);
  used_.push_back(false);
}

// Calls visit(the rest of the part, the rest of the guard, a target) for each way past the level.
void Relation::descend(const Part& part, NodeRef guard, Level level, Number value, const auto& visit) {
  const auto pass = [&](const Part& rest, Number target) {
    if (const NodeRef kept = forest_->follow(guard, level, backward_ ? target : value).node; kept != none) {
      visit(rest, kept, target);
    }
  };
  if (part.level != level) {
    pass(part, value);
    return;
  }
  for (const Number target : (*part.map)(value)) {
    pass(*part.next, target);
  }
}

Relation::AtValue& Relation::at_value(Level level, Number value) {
  std::vector<AtValue>& values = levels_[level].values;
  if (value >= values.size()) {
    values.resize(std::size_t{value} + 1);
  }
  return values[value];
}

// Good until this level meets another value.
const std::vector<Relation::Firing>& Relation::firings(Level level, Number value) {
  AtValue& own = at_value(level, value);
  for (const std::vector<Transition>& transitions = levels_[level].transitions; own.known < transitions.size();) {
    const Transition& transition = transitions[own.known++];
    forest_->charge(1);
    descend(*transition.part, transition.guard, level, value, [&](const Part& rest, NodeRef guard, Number target) {
      own.firings.push_back({{&rest, guard, transition.weight, transition.index}, target});
    });
  }
  return own.firings;
}

template <Relation::Mode How>
Edge Relation::fire(const Part& part, NodeRef guard, NodeRef within, NodeRef node) {
  if (within == none) {
    return {};
  }
  if (part.map == nullptr && guard == all) {
    if (How == once) {
      return forest_->intersect({node}, {within});
    }
    return unconstrained_ ? Edge{node} : saturate(within, node);
  }
  const Forest::Question question{part.tag + How, node, within, guard};
  if (const Edge* known = forest_->recall(question)) {
    return *known;
  }
  const Level level = (*forest_)[node].level;
  const std::uint32_t size = (*forest_)[node].size;
  forest_->charge(size);
  for (std::uint32_t index = 0; index < size; ++index) {
    const Arc arc = forest_->arc(node, index);
    descend(part, guard, level, arc.value, [&](const Part& rest, NodeRef kept, Number target) {
      const Edge child = fire<How>(rest, kept, forest_->follow(within, level, target).node, arc.child.node);
      forest_->add(level, target, child + arc.child.weight);
    });
  }
  return forest_->remember(question, How == once ? forest_->finish(level) : close(level, within));
}

// The transitions whose top is at the node's level, or below.
Edge Relation::step(NodeRef within, NodeRef node) {
  const Level level = (*forest_)[node].level;
  if (within == none || level >= std::min(below_all_, forest_->levels())) {
    return {};
  }
  const Forest::Question question{tag_ + once, node, within};
  if (const Edge* known = forest_->recall(question)) {
    return *known;
  }
  for (std::uint32_t index = 0; index < (*forest_)[node].size; ++index) {
    const auto [value, child] = forest_->arc(node, index);
    forest_->add(level, value, step(forest_->follow(within, level, value).node, child.node) + child.weight);
    for (const auto& [rest, target] : firings(level, value)) {
      forest_->charge(1);
      const Edge after = fire<once>(*rest.part, rest.guard, forest_->follow(within, level, target).node, child.node);
      forest_->add(level, target, after + child.weight + rest.weight);
    }
  }
  return forest_->remember(question, forest_->finish(level));
}

Edge Relation::saturate(NodeRef within, NodeRef node) {
  const Level level = (*forest_)[node].level;
  if (within == none || level >= below_all_) {
    return forest_->intersect({node}, {within});
  }
  const Forest::Question question{tag_ + saturating, node, within};
  if (const Edge* known = forest_->recall(question)) {
    return *known;
  }
  for (std::uint32_t index = 0; index < (*forest_)[node].size; ++index) {
    const auto [value, child] = forest_->arc(node, index);
    forest_->add(level, value, saturate(forest_->follow(within, level, value).node, child.node) + child.weight);
  }
  return forest_->remember(question, close(level, within));
}

// Fires from each value of the draft, and again whenever its child has grown.
Edge Relation::close(Level level, NodeRef within) {
  AtLevel& own = levels_[level];
  const Forest::Draft& draft = forest_->draft(level);
  const auto enqueue = [&](Number value) {
    AtValue& state = at_value(level, value);
    if (on_value_ && !std::exchange(state.met, true)) {
      on_value_(level, value);
    }
    if (!own.transitions.empty() && !std::exchange(state.queued, true)) {
      own.queue.push_back(value);
    }
  };
  if (on_value_ || !own.transitions.empty()) {
    std::ranges::for_each(draft.values, enqueue);
  }
  for (std::size_t taken = 0; taken < own.queue.size(); ++taken) {
    const Number value = own.queue[taken];
    own.values[value].queued = false;
    forest_->collect_if_due();
    for (std::size_t index = 0; index < firings(level, value).size(); ++index) {
      const auto [rest, target] = own.values[value].firings[index];
      const Edge child = draft.children[value];
      forest_->charge(2);
      const Edge after =
          fire<saturating>(*rest.part, rest.guard, forest_->follow(within, level, target).node, child.node);
      if (forest_->add(level, target, after + child.weight + rest.weight)) {
        enqueue(target);
      }
    }
  }
  own.queue.clear();
  return forest_->finish(level);
}

std::uint64_t Relation::count(const Part& part, NodeRef guard, NodeRef within, NodeRef node) {
  if (within == none || node == all) {
    return within == none ? 0 : 1;
  }
  const Forest::Question question{part.tag + counting, node, within, guard};
  if (const Edge* known = forest_->recall(question)) {
    return std::bit_cast<std::uint64_t>(*known);
  }
  const Level level = (*forest_)[node].level;
  forest_->charge((*forest_)[node].size);
  std::uint64_t total = 0;
  for (const Arc& arc : forest_->arcs(node)) {
    descend(part, guard, level, arc.value, [&](const Part& rest, NodeRef kept, Number target) {
      const std::uint64_t steps = count(rest, kept, forest_->follow(within, level, target).node, arc.child.node);
      if (steps != 0 && part.level == level) {
        (part.map->*marks_).add(arc.value);
      }
      total = sum(total, steps);
    });
  }
  forest_->remember(question, std::bit_cast<Edge>(total));
  return total;
}

std::uint64_t Relation::count_all(NodeRef within, NodeRef node) {
  if (within == none || node <= all) {
    return 0;
  }
  const Forest::Question question{tag_ + counting, node, within};
  if (const Edge* known = forest_->recall(question)) {
    return std::bit_cast<std::uint64_t>(*known);
  }
  const Level level = (*forest_)[node].level;
  std::uint64_t total = 0;
  for (const auto& [value, child] : forest_->arcs(node)) {
    total = sum(total, count_all(forest_->follow(within, level, value).node, child.node));
    for (const auto& [rest, target] : firings(level, value)) {
      forest_->charge(1);
      const std::uint64_t steps =
          count(*rest.part, rest.guard, forest_->follow(within, level, target).node, child.node);
      if (steps != 0) {
        used_[rest.index] = true;
        if (const Part& first = *firsts_[rest.index]; first.level == level) {
          (first.map->*marks_).add(value);
        }
      }
      total = sum(total, steps);
    }
  }
  forest_->remember(question, std::bit_cast<Edge>(total));
  return total;
}

Set Relation::image(const Set& from, const Set& within) {
  forest_->collect_if_due();
  return {*forest_, step(within.edge().node, from.edge().node) + from.edge().weight};
}

Set Relation::closure(const Set& from, const Set& within) {
  unconstrained_ = within.is_everything();
  return {*forest_, saturate(within.edge().node, from.edge().node) + from.edge().weight};
}

std::uint64_t Relation::count_steps(const Set& from, const Set& into, Marks LocalMap::* marks) {
  marks_ = marks;
  return count_all(into.edge().node, from.edge().node);
}

}  // namespace riffle::diagram
