#include "verify/explicit/ltl/fair_cycles.hpp"

#include <algorithm>
#include <boost/sort/spreadsort/integer_sort.hpp>

namespace riffle::verify {
namespace {

constexpr std::size_t most_vertices = std::size_t{1} << 31U;

std::size_t vertices(const search::Graph& graph, std::size_t width) {
  if (graph.size() * width > most_vertices) {
    throw search::Stopped("the product of the states with an ltl claim's automaton has over 2^31 positions");
  }
  return graph.size() * width;
}

}  // namespace

// Calls visit(edge, promises, target) for each move between candidates.
void FairCycles::for_each_move(Vertex source, const auto& visit) {
  const StateId state = source / width_;
  std::optional<std::uint32_t> deed;
  for (const Edge& edge : runs_.space.graph().edges[state]) {
    if (edge.target == no_state) {
      continue;
    }
    if (deed != runs_.letters.deed(edge)) {
      deed = runs_.letters.deed(edge);
      const Letter letter = runs_.letters.letter(state, edge);
      moves_.clear();
      for (const Transition& transition : (*automaton_)[component_[source % width_]]) {
        if (place_[transition.target] != no_state && automaton_->allows(transition, letter)) {
          moves_.emplace_back(place_[transition.target], automaton_->put_off(transition, letter));
        }
      }
    }
    for (const auto& [place, promises] : moves_) {
      if (const Vertex target = (edge.target * width_) + place; is_candidate(target)) {
        visit(edge, promises, target);
      }
    }
  }
}

std::span<const Edge> FairCycles::edges_of(Vertex source) {
  const search::Graph& graph = runs_.space.graph();
  if (is_subgraph_) {
    for (const Edge& edge : graph.edges[source]) {
      __builtin_prefetch(&graph.edges[edge.target == no_state ? source : edge.target]);
    }
    return graph.edges[source];
  }
  scratch_.clear();
  for_each_move(source, [&](const Edge&, Promises, Vertex target) { scratch_.push_back({target}); });
  Edge* copy = std::pmr::polymorphic_allocator<Edge>(&copies_).allocate(scratch_.size());
  std::ranges::uninitialized_copy(scratch_, std::span(copy, scratch_.size()));
  return {copy, scratch_.size()};
}

// Also records which of the fairness sets the members enable, and which they serve among themselves.
bool FairCycles::accepted(std::span<const Vertex> members) {
  for (const FairnessSet fairness_set : enabled_) {
    records_[fairness_set] = {};
  }
  enabled_.clear();
  // In the order of their numbers, their edges are read from memory nearly in order.
  sorted_.assign(members.begin(), members.end());
  boost::sort::spreadsort::integer_sort(sorted_.begin(), sorted_.end());
  Promises never_kept = all_promises;
  for (const Vertex member : sorted_) {
    runs_.space.limits.check();
    const StateId state = member / width_;
    for (const Edge& edge : runs_.space.graph().edges[state]) {
      for (const FairnessSet fairness_set : runs_.fairness_sets.served_by(edge)) {
        Record& record = records_[fairness_set];
        if (record.enabled == 0) {
          enabled_.push_back(fairness_set);
        }
        record.enabled += record.last == member ? 0 : 1;
        record.last = member;
      }
    }
    for_each_move(member, [&](const Edge& edge, Promises promises, Vertex target) {
      if (components_.together(member, target)) {
        never_kept &= promises;
        for (const FairnessSet fairness_set : runs_.fairness_sets.served_by(edge)) {
          records_[fairness_set].served = true;
        }
      }
    });
  }
  return never_kept == 0;
}

void FairCycles::examine(std::span<const Vertex> members) {
  const auto loops = [state = members[0] / width_](const Edge& edge) { return edge.target == state; };
  if ((members.size() == 1 && std::ranges::none_of(runs_.space.graph().edges[members[0] / width_], loops)) ||
      !accepted(members)) {
    return;
  }
  const auto neglected = [&](FairnessSet fairness_set) {
    return !records_[fairness_set].served && runs_.fairness_sets.strong(fairness_set);
  };
  const auto hopeless = [&](FairnessSet fairness_set) {
    return !records_[fairness_set].served && records_[fairness_set].enabled == members.size();
  };
  if (std::ranges::any_of(enabled_, hopeless)) {
    return;
  }
  if (std::ranges::none_of(enabled_, neglected)) {
    fair_.resize(runs_.space.graph().size() * width_);
    for (const Vertex member : members) {
      fair_[member] = true;
    }
    return;
  }
  std::ranges::copy_if(members, std::back_inserter(to_split_.emplace_back()), [&](Vertex member) {
    return std::ranges::none_of(runs_.space.graph().edges[member / width_], [&](const Edge& edge) {
      return std::ranges::any_of(runs_.fairness_sets.served_by(edge), neglected);
    });
  });
}

// A part to split is searched again with all around it still seen, which keeps the search inside it.
void FairCycles::search(Vertex root) {
  const auto from = [&](Vertex vertex) {
    components_.search(
        vertex, [&](Vertex source) { return edges_of(source); },
        [&](const Edge& edge) { return is_candidate(edge.target); },
        [&](std::span<const Vertex> members) { examine(members); });
    if (!is_subgraph_) {
      copies_.release();
    }
  };
  from(root);
  while (!to_split_.empty()) {
    const std::vector<Vertex> part = std::move(to_split_.back());
    to_split_.pop_back();
    for (const Vertex member : part) {
      components_.forget(member);
    }
    std::ranges::for_each(part, from);
  }
}

void FairCycles::find_candidates(std::size_t automaton) {
  std::vector<bool> may_stay(runs_.letters.valuation_count(), true);
  for (std::uint32_t valuation = 0; is_subgraph_ && valuation < may_stay.size(); ++valuation) {
    may_stay[valuation] = std::ranges::any_of((*automaton_)[component_[0]], [&](const Transition& transition) {
      return transition.target == component_[0] && automaton_->allows(transition, runs_.letters.letter(valuation));
    });
  }
  search::for_each_state(runs_.space.graph().levels.all(), [&](StateId state) {
    for (const std::uint32_t at : component_) {
      if (runs_.cyclic[state] && runs_.product.reaches(state, automaton, at) &&
          may_stay[runs_.letters.valuation(state)]) {
        search::set_bit(candidates_.begin(), vertex(state, at));
      }
    }
  });
}

FairCycles::FairCycles(const Runs& runs, std::size_t automaton, std::vector<std::uint32_t> component, Want want)
    : runs_(runs),
      automaton_(&runs.automata[automaton]),
      component_(std::move(component)),
      width_(static_cast<std::uint32_t>(component_.size())),
      place_(automaton_->size(), no_state),
      components_(vertices(runs.space.graph(), width_), runs.space.limits),
      candidates_(search::words_for(runs.space.graph().size() * width_), runs.space.limits),
      records_(runs.fairness_sets.size()) {
  for (std::uint32_t place = 0; place < width_; ++place) {
    place_[component_[place]] = place;
  }
  is_subgraph_ = width_ == 1 && std::ranges::none_of((*automaton_)[component_[0]], [&](const Transition& transition) {
                   return transition.target == component_[0] && automaton_->reads_step(transition);
                 });
  find_candidates(automaton);
  // Deep states first: most edges lead deeper, so paths stay short and memory is read nearly in order.
  const search::Levels& levels = runs.space.graph().levels;
  for (std::size_t depth = levels.size(); depth-- > 0 && (want == Want::all || empty());) {
    search::for_each_state(levels[depth], [&](StateId state) {
      for (const std::uint32_t at : component_) {
        if (is_candidate(vertex(state, at)) && !components_.seen(vertex(state, at))) {
          search(vertex(state, at));
        }
      }
    });
  }
}

}  // namespace riffle::verify
