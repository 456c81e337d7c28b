#include "verify/symbolic/steps.hpp"

#include <algorithm>

namespace riffle::verify::symbolic {
namespace {

bool can_be_taken(const Event& event) { return event.taken && event.fate == Event::Fate::arrives; }

}  // namespace

Steps::Steps(const Graph& graph, std::vector<bool> chosen, Weigh weigh)
    : graph_(&graph), chosen_(std::move(chosen)), weigh_(std::move(weigh)) {}

Steps::Steps(const Graph& graph, const EventTest& chosen, Weigh weigh) : graph_(&graph), weigh_(std::move(weigh)) {
  for (const Event& event : graph.events.all) {
    chosen_.push_back(can_be_taken(event) && chosen(event));
  }
}

bool Steps::empty() const { return !std::ranges::contains(chosen_, true); }

std::optional<diagram::Weight> Steps::weight_of(const system::Step& step) {
  Events& events = graph_->events;
  const std::uint32_t action = events.action_of(step.event, step.outcome);
  for (std::size_t index = 0; step.arrives() && index < chosen_.size(); ++index) {
    if (chosen_[index] && events.all[index].action == action) {
      return weigh_ ? weigh_(events.action(action)) : 0;
    }
  }
  return {};
}

diagram::Relation& Steps::relation(Direction direction, Turn turn) {
  std::shared_ptr<diagram::Relation>& made = relations_[static_cast<int>(direction)][static_cast<int>(turn)];
  if (made) {
    return *made;
  }
  Events& events = graph_->events;
  made = std::make_shared<diagram::Relation>(events.forest, direction);
  bool plain = direction == Direction::forward && turn == Turn::always && graph_->forward;
  for (std::size_t index = 0; index < chosen_.size(); ++index) {
    const Event& event = events.all[index];
    if (event.turn != turn || !can_be_taken(event)) {
      continue;
    }
    const diagram::Weight weight = weigh_ ? weigh_(events.action(event.action)) : 0;
    plain = plain && chosen_[index] && weight == 0;
    if (chosen_[index]) {
      std::vector<LocalMap*> maps = event.maps;
      for (LocalMap*& map : maps) {
        map = direction == Direction::forward ? map : events.fields.inverse(map);
      }
      made->add(maps, event.views, weight);
    }
  }
  return *(made = plain ? graph_->forward : made);
}

// Going forward, no limit is cheaper than one that is never met.
Set Steps::loosened(const Set& into) const {
  return !graph_->drops && into == graph_->reachable ? Set::everything(graph_->events.forest) : into;
}

Set Steps::image(Direction direction, std::span<const Turn> some, const Set& from, const Set& within) {
  Set found;
  for (const Turn turn : some) {
    if (const Set& sources = graph_->turns[turn]; !sources.empty() && !relation(direction, turn).empty()) {
      found |= direction == Direction::forward ? relation(direction, turn).image(from & sources, loosened(within))
                                               : relation(direction, turn).image(from, within & sources);
    }
  }
  return found;
}

Set Steps::after(const Set& from, const Set& into) { return image(Direction::forward, turns, from, into); }

Set Steps::before(const Set& into, const Set& from) { return image(Direction::backward, turns, into, from); }

// Saturation takes the local events. Those that depend on the whole state, such as ticks, come between two layers.
Set Steps::close(Direction direction, const Set& from, const Set& within) {
  Set total;
  for (Set next = from; !next.empty() && (total | next) != total;) {
    const Set layer =
        relation(direction, Turn::always).closure(next, direction == Direction::forward ? loosened(within) : within);
    total |= layer;
    next = image(direction, std::span(turns).subspan(1), layer, within);
  }
  return total;
}

Set Steps::forward(const Set& from, const Set& sources, const Set& into) {
  const Set within = sources & into & graph_->explored();
  const Set inside = close(Direction::forward, from & within, within);
  return within == into ? from | inside : from | inside | after(inside, into - within);
}

Set Steps::backward(const Set& goal, const Set& sources) {
  const Set within = sources & graph_->explored();
  if (!weigh_ && (within - goal).empty()) {
    return goal;
  }
  return goal | close(Direction::backward, (goal - within).empty() ? goal : before(goal, within), within);
}

Steps::Count Steps::count(const Set& from, const Set& into, diagram::Marks LocalMap::* marks) const {
  Count total{.taken = std::vector<bool>(chosen_.size())};
  for (const Turn turn : turns) {
    diagram::Relation counting(graph_->events.forest);
    std::vector<std::size_t> indices;
    for (std::size_t index = 0; index < chosen_.size(); ++index) {
      if (const Event& event = graph_->events.all[index]; chosen_[index] && event.turn == turn) {
        counting.add(event.maps, event.views);
        indices.push_back(index);
      }
    }
    const std::uint64_t own = indices.empty() ? 0 : counting.count_steps(from & graph_->turns[turn], into, marks);
    total.steps += std::min(own, ~total.steps);
    for (std::size_t at = 0; at < indices.size(); ++at) {
      total.taken[indices[at]] = counting.is_used(at);
    }
  }
  return total;
}

}  // namespace riffle::verify::symbolic
