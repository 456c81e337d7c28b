// Diagrams against plain maps from tuples to weights, on seeded random sets and transitions.
#include <deque>
#include <map>
#include <random>

#include "catch.hpp"
#include "diagram/relation.hpp"

namespace riffle::testing::diagram_test {
namespace {

using namespace diagram;
using diagram::Set;
using Tuple = std::vector<Number>;
using Plain = std::map<Tuple, Weight>;

constexpr Level height = 4;
constexpr Number width = 3;

bool lower(Plain& plain, const Tuple& tuple, Weight weight) {
  const auto [place, fresh] = plain.emplace(tuple, weight);
  return fresh || weight < std::exchange(place->second, std::min(place->second, weight));
}

Plain listed(const Set& set) {
  Plain plain;
  set.for_each([&](std::span<const Number> tuple) { plain[{tuple.begin(), tuple.end()}] = *set.weight_of(tuple); });
  return plain;
}

class Dice {
 public:
  explicit Dice(std::uint32_t seed) : random_(seed) {}

  Forest forest{height, {.roomy_bytes = 1024}};  // so that it collects garbage all the time

  Number below(Number bound) { return random_() % bound; }

  Set set(Number most, Weight heaviest) {
    Set made;
    for (Number left = 1 + below(most); left > 0; --left) {
      Tuple tuple(height);
      std::ranges::generate(tuple, [&] { return below(width); });
      made |= Set(forest, Set::single(forest, tuple).edge() + static_cast<Weight>(below(heaviest + 1)));
    }
    return made;
  }

  // All tuples but those with a value at one level and another at a second.
  Set condition() {
    const Set first = Set::where(forest, below(height), {below(width)});
    return Set::everything(forest) - (first & Set::where(forest, below(height), {below(width), below(width)}));
  }

  std::vector<LocalMap*> maps() {
    std::vector<LocalMap*> made;
    for (Level level = below(height); level < height; level += 1 + below(3)) {
      LocalMap* map = made.emplace_back(&maps_.emplace_back(level));
      for (Number pairs = 1 + below(3); pairs > 0; --pairs) {
        const Number from = below(width);
        map->add(from, below(width));
      }
    }
    return made;
  }

 private:
  std::mt19937 random_;
  std::deque<LocalMap> maps_;
};

struct PlainTransition {
  std::vector<LocalMap*> maps;
  Set guard;
  Weight weight;

  [[nodiscard]] std::vector<Tuple> targets(const Tuple& from, const Set& within) const {
    std::vector<Tuple> all(guard.contains(from) ? 1 : 0, from);
    for (LocalMap* map : maps) {
      for (const Tuple& partial : std::exchange(all, {})) {
        for (const Number to : (*map)(from[map->level()])) {
          all.emplace_back(partial)[map->level()] = to;
        }
      }
    }
    std::erase_if(all, [&](const Tuple& tuple) { return !within.contains(tuple); });
    return all;
  }
};

}  // namespace

TEST_CASE("sets are united, intersected and subtracted with their weights", "[diagram]") {
  for (std::uint32_t seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    const Set a = dice.set(40, 3);
    const Set b = dice.set(40, 3);
    const Set condition = dice.condition();
    Plain either = listed(b);
    Plain both;
    Plain only;
    Plain kept;
    for (const auto& [tuple, weight] : listed(a)) {
      lower(either, tuple, weight);
      (b.contains(tuple) ? both : only)[tuple] = weight + b.weight_of(tuple).value_or(0);
      if (condition.contains(tuple)) {
        kept[tuple] = weight;
      }
    }
    REQUIRE(listed(a | b) == either);
    REQUIRE(listed(a & b) == both);
    REQUIRE(listed(a - b) == only);
    REQUIRE(listed(a & condition) == kept);
    REQUIRE(((a - condition) | (a & condition)) == a);
    REQUIRE((a | b).count() == std::to_string(either.size()));
  }
}

TEST_CASE("images and closures have the lightest paths", "[diagram]") {
  std::uint64_t collections = 0;
  for (std::uint32_t seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    const Set everything = Set::everything(dice.forest);
    const Set within = seed % 2 == 0 ? everything : dice.condition();
    const Set from = dice.set(3, 2) & within;
    Relation relation(dice.forest);
    std::vector<PlainTransition> transitions;
    while (transitions.size() < 8) {
      const auto& [maps, guard, weight] = transitions.emplace_back(PlainTransition{
          dice.maps(), dice.below(3) == 0 ? dice.condition() : everything, static_cast<Weight>(dice.below(3))});
      relation.add(maps, guard, weight);
    }
    std::uint64_t steps = 0;
    const auto step = [&](const Plain& sources, Plain& into) {
      bool changed = false;
      for (const auto& [tuple, weight] : sources) {
        for (const PlainTransition& transition : transitions) {
          for (const Tuple& target : transition.targets(tuple, within)) {
            changed |= lower(into, target, weight + transition.weight);
            ++steps;
          }
        }
      }
      return changed;
    };
    Plain image;
    step(listed(from), image);
    REQUIRE(listed(relation.image(from, within)) == image);
    REQUIRE(relation.count_steps(from, within, &LocalMap::used) == steps);
    Plain closure = listed(from);
    while (step(Plain(closure), closure)) {
    }
    REQUIRE(listed(relation.closure(from, within)) == closure);
    collections += dice.forest.collections();
  }
  CHECK(collections > 100);
}

TEST_CASE("a count is exact beyond 64 bits", "[diagram]") {
  Forest forest(100, {});
  Set all_bits = Set::everything(forest);
  for (Level level = 0; level < forest.levels(); ++level) {
    all_bits &= Set::where(forest, level, {0, 1});
  }
  CHECK(all_bits.count() == "1267650600228229401496703205376");
  CHECK(all_bits.nodes().size() == 100);
}

}  // namespace riffle::testing::diagram_test
