#include "verify/symbolic/potential.hpp"

#include <map>

namespace riffle::verify::symbolic {
namespace {

using diagram::Weight;

// A node's local states, and the steps between them.
class LocalGraph {
 public:
  void add(Number from, Number to, Weight weight) { arcs_[from].emplace_back(to, weight); }

  // Gives the value this weight, and so on along the steps. Returns false if one has another already.
  bool assign(Number first, Weight weight) {
    for (std::vector<std::pair<Number, Weight>> pending{{first, weight}}; !pending.empty();) {
      const auto [value, due] = pending.back();
      pending.pop_back();
      const auto [known, fresh] = weights_.emplace(value, due);
      if (known->second != due) {
        return false;
      }
      for (const auto& [to, more] : fresh ? arcs_[value] : std::vector<std::pair<Number, Weight>>()) {
        pending.emplace_back(to, (diagram::Edge{diagram::all, due} + more).weight);
      }
    }
    return true;
  }

  [[nodiscard]] Set as_weights(diagram::Forest& forest, Level level) const {
    std::vector<diagram::Arc> arcs;
    arcs.reserve(weights_.size());
    for (const auto& [value, weight] : weights_) {
      arcs.push_back({value, {diagram::all, weight}});
    }
    return {forest, forest.make(level, arcs)};
  }

 private:
  std::map<Number, std::vector<std::pair<Number, Weight>>> arcs_;
  std::map<Number, Weight> weights_;
};

}  // namespace

std::optional<Set> potential(Space& space, const Weigh& weigh) {
  const LevelOrder& order = space.fields.order;
  std::vector<LocalGraph> graphs(order.size());
  for (std::size_t index = 0; index < space.events.all.size(); ++index) {
    const Event& event = space.events.all[index];
    if (!space.steps->chosen()[index]) {
      continue;
    }
    const Weight weight = weigh(space.events.action(event.action));
    if (weight != 0 && event.own == nullptr) {
      return {};
    }
    for (LocalMap* map : event.maps) {
      for (const Number from :
           order.places[map->level()].node == eval::nobody ? std::vector<Number>() : map->used.values()) {
        space.forest.charge(4);
        for (const Number to : (*map)(from)) {
          graphs[map->level()].add(from, to, weight);
        }
      }
    }
  }
  bool agree = true;
  space.starts.for_each_way(
      weigh, [&](Level level, Number value, Weight weight) { agree = agree && graphs[level].assign(value, weight); });
  Set sum = Set::everything(space.forest);
  for (Level level = order.size(); agree && level-- > 0;) {
    if (order.places[level].node != eval::nobody) {
      sum &= graphs[level].as_weights(space.forest, level);
    }
  }
  return agree ? std::optional(sum & space.graph.reachable) : std::nullopt;
}

}  // namespace riffle::verify::symbolic
