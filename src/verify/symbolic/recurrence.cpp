// A cycle of states is a closed walk at each level, in the graph whose vertices are the level's values. So each of its
// steps stays within a strongly connected component at each level that it touches. An event that cannot is dropped,
// which may break up the components of its other levels, and so on until none is. A round is linear in the tables.
#include "verify/symbolic/recurrence.hpp"

#include <algorithm>
#include <map>

#include "search/components.hpp"

namespace riffle::verify::symbolic {
namespace {

// Of the maps of one level, finds those that have an edge within a component.
void find_cyclic(const std::vector<LocalMap*>& maps, diagram::Marks LocalMap::* marks, const search::Limits& limits,
                 std::map<LocalMap*, bool>& cyclic) {
  std::vector<std::vector<search::Edge>> edges;
  for (LocalMap* map : maps) {
    for (const Number from : (map->*marks).values()) {
      for (const Number to : (*map)(from)) {
        edges.resize(std::max<std::size_t>(edges.size(), std::max(from, to) + 1));
        edges[from].push_back({to});
      }
    }
  }
  search::Components components(edges.size(), limits);
  const auto edges_of = [&](Number value) { return std::span<const search::Edge>(edges[value]); };
  for (Number root = 0; root < edges.size(); ++root) {
    components.search(root, edges_of, search::all_edges, [](auto /*members*/) {});
  }
  for (LocalMap* map : maps) {
    cyclic[map] = std::ranges::any_of((map->*marks).values(), [&](Number from) {
      return std::ranges::any_of((*map)(from), [&](Number to) { return components.together(from, to); });
    });
  }
}

}  // namespace

std::vector<bool> recurrent_events(const Steps& steps, const Set& within) {
  const Events& events = steps.graph().events;
  std::vector<bool> chosen = steps.chosen();
  diagram::Marks LocalMap::* marks = &LocalMap::used;
  if (within != steps.graph().reachable) {
    marks = &LocalMap::lately_used;
    for (const Event& event : events.all) {
      std::ranges::for_each(event.maps, [](LocalMap* map) { map->lately_used = {}; });
    }
    chosen = steps.count(within, within, marks).taken;
  }
  for (bool dropped = true; std::exchange(dropped, false);) {
    std::map<LocalMap*, bool> cyclic;
    std::map<Level, std::vector<LocalMap*>> by_level;
    for (std::size_t index = 0; index < chosen.size(); ++index) {
      for (LocalMap* map : chosen[index] ? events.all[index].maps : std::vector<LocalMap*>()) {
        if (cyclic.emplace(map, false).second) {
          events.forest.charge(4 * (map->*marks).values().size());
          by_level[map->level()].push_back(map);
        }
      }
    }
    for (const auto& [level, maps] : by_level) {
      find_cyclic(maps, marks, steps.graph().limits, cyclic);
    }
    for (std::size_t index = 0; index < chosen.size(); ++index) {
      if (chosen[index] && !std::ranges::all_of(events.all[index].maps, [&](LocalMap* map) { return cyclic[map]; })) {
        chosen[index] = false;
        dropped = true;
      }
    }
  }
  return chosen;
}

}  // namespace riffle::verify::symbolic
