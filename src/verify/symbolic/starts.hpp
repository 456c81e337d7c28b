// The initial states, which are never listed: each node's ways to start are applied in turn to one blank state.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "instance/set_ranges.hpp"
#include "system/coverage.hpp"
#include "verify/symbolic/field_maps.hpp"

namespace riffle::verify::symbolic {

// What a step or a node's start counts for.
using Weigh = std::function<diagram::Weight(const system::Action&)>;

// Some start sends on these channels, or some step does, and they have no level.
struct Unplaced {
  std::vector<ChannelId> channels;
};

struct Initiators {
  std::span<const std::vector<bool>> sets;
  const instance::SetRange* range = nullptr;  // if set, it counts, and the sets are the empty and the full one
};

class Starts {
 public:
  // Throws NoSymbolicForm and Unplaced.
  Starts(FieldMaps& fields, diagram::Forest& forest, const Initiators& initiators);

  // Whatever the spec's cutoffs say. Each state has the least weight of the starts that lead to it.
  [[nodiscard]] Set all(const Weigh& weigh = {});
  [[nodiscard]] Set of(const std::vector<bool>& initiators);

  // With the level and the value that it gives its node, and its weight.
  void for_each_way(const Weigh& weigh, const std::function<void(Level, Number, diagram::Weight)>& visit) const;

  // Adds the points of the starts that lead into the set.
  void cover(const Set& kept, system::Coverage& coverage);

  // For the first initiator set: each node's way, in the first start for which its own weight and that of its state in
  // `distances` make the least sum.
  std::vector<std::size_t> best(const Set& distances, const Weigh& weigh);

 private:
  struct Option {
    system::Way way;
    Number value = 0;
    std::vector<LocalMap*> maps;
  };
  // Which ways are left to a node, and what each weighs.
  using Choose = std::function<std::optional<diagram::Weight>(NodeId, const Option&)>;
  using Sets = std::span<const std::vector<bool>* const>;

  static diagram::Weight weight_of(NodeId node, const Option& option, const Weigh& weigh);
  Set build(Sets sets, const Choose& choose);

  const LevelOrder& order_;
  diagram::Forest& forest_;
  const std::vector<bool>& first_;
  const instance::SetRange* range_;
  std::vector<const std::vector<bool>*> sets_;               // in order
  std::vector<std::array<std::vector<Option>, 2>> options_;  // for each node, by whether it initiates
};

}  // namespace riffle::verify::symbolic
