#include "diagram/set.hpp"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <unordered_map>

namespace riffle::diagram {
namespace {

void sort_uniquely(std::vector<Number>& values) {
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
}

void visit_tuples(const Forest& forest, NodeRef node, std::vector<Number>& tuple,
                  const std::function<void(std::span<const Number>)>& visit) {
  if (node == all) {
    visit(tuple);
  }
  for (std::uint32_t index = 0; index < forest[node].size; ++index) {
    const Arc arc = forest.arc(node, index);
    tuple[forest[node].level] = arc.value;
    visit_tuples(forest, arc.child.node, tuple, visit);
  }
}

}  // namespace

Set Set::where(Forest& forest, Level level, std::vector<Number> values) {
  sort_uniquely(values);
  std::vector<Arc> arcs;
  arcs.reserve(values.size());
  for (const Number value : values) {
    arcs.push_back({value, {all}});
  }
  return {forest, forest.make(level, arcs)};
}

Set Set::single(Forest& forest, std::span<const Number> tuple) {
  Edge edge{all};
  for (auto level = static_cast<Level>(tuple.size()); level-- > 0;) {
    Arc arc{tuple[level], edge};
    edge = forest.make(level, {&arc, 1});
  }
  return {forest, edge};
}

// In pairs, since adding them one by one would copy the first ones again and again.
Set Set::union_of(std::vector<Set> sets) {
  for (std::size_t stride = 1; stride < sets.size(); stride *= 2) {
    for (std::size_t at = 0; at + stride < sets.size(); at += 2 * stride) {
      sets[at] |= std::exchange(sets[at + stride], {});
    }
  }
  return sets.empty() ? Set() : sets.front();
}

Set Set::operator|(const Set& other) const {
  if (empty()) {
    return other;
  }
  forest_->collect_if_due();
  return {*forest_, forest_->unite(edge_, other.edge_)};
}

Set Set::operator&(const Set& other) const {
  if (empty()) {
    return {};
  }
  forest_->collect_if_due();
  return {*forest_, forest_->intersect(edge_, other.edge_)};
}

Set Set::operator-(const Set& other) const {
  if (empty()) {
    return {};
  }
  forest_->collect_if_due();
  return {*forest_, forest_->subtract(edge_, other.edge_.node)};
}

Set Set::unweighted() const { return empty() ? Set() : Set(*forest_, {forest_->unweighted(edge_.node)}); }

std::optional<Weight> Set::weight_of(std::span<const Number> tuple) const {
  Edge at = edge_;
  while (at.node > all) {
    const Level level = (*forest_)[at.node].level;
    at = forest_->follow(at.node, level, tuple[level]) + at.weight;
  }
  return at.node == none ? std::nullopt : std::optional(at.weight);
}

std::vector<NodeRef> Set::nodes() const {
  std::vector<NodeRef> found;
  std::vector<bool> seen;
  const auto reach = [&](NodeRef node) {
    seen.resize(std::max<std::size_t>(seen.size(), node + 1));
    if (node > all && !seen[node]) {
      seen[node] = true;
      found.push_back(node);
    }
  };
  reach(edge_.node);
  for (std::size_t visited = 0; visited < found.size();) {
    const NodeRef node = found[visited++];
    forest_->charge((*forest_)[node].size);
    reach((*forest_)[node].otherwise);
    for (const Arc& arc : forest_->arcs(node)) {
      reach(arc.child.node);
    }
  }
  std::ranges::stable_sort(found, std::greater(), [&](NodeRef node) -> Level { return (*forest_)[node].level; });
  return found;
}

std::string Set::count() const {
  std::unordered_map<NodeRef, boost::multiprecision::cpp_int> counts{{all, 1}};
  for (const NodeRef node : nodes()) {
    boost::multiprecision::cpp_int& sum = counts[node];
    for (const Arc& arc : forest_->arcs(node)) {
      sum += counts[arc.child.node];
    }
  }
  return counts[edge_.node].str();
}

std::vector<std::vector<Number>> Set::values(Level levels) const {
  std::vector<std::vector<bool>> seen(levels);
  for (const NodeRef node : nodes()) {
    std::vector<bool>& own = seen[(*forest_)[node].level];
    own.resize(std::max<std::size_t>(own.size(), forest_->arcs(node).back().value + 1));
    for (const Arc& arc : forest_->arcs(node)) {
      own[arc.value] = true;
    }
  }
  std::vector<std::vector<Number>> found(levels);
  for (Level level = 0; level < levels; ++level) {
    for (Number value = 0; value < seen[level].size(); ++value) {
      found[level].insert(found[level].end(), seen[level][value] ? 1 : 0, value);
    }
  }
  return found;
}

std::vector<Number> Set::any_tuple() const {
  std::vector<Number> tuple;
  for (NodeRef node = edge_.node; node > all; node = forest_->arc(node, 0).child.node) {
    tuple.push_back(forest_->arc(node, 0).value);
  }
  return tuple;
}

void Set::for_each(const std::function<void(std::span<const Number>)>& visit) const {
  if (!empty()) {
    std::vector<Number> tuple(forest_->levels());
    visit_tuples(*forest_, edge_.node, tuple, visit);
  }
}

}  // namespace riffle::diagram
