#include "diagram/forest.hpp"

#include <algorithm>
#include <cassert>
#include <new>

namespace riffle::diagram {
namespace {

constexpr std::uint64_t work_between_polls = 8192;
constexpr std::uint64_t work_for_a_lookup = 4;  // which is likely to wait for memory

storage::Hash hash_of(Level level, std::span<const Arc> arcs, NodeRef otherwise) {
  std::uint64_t sum = (std::uint64_t{level} << 32U) | otherwise;
  for (const Arc& arc : arcs) {
    sum = ((sum ^ (sum >> 29U)) * 0xda942042e4dd58b5U) + ((std::uint64_t{arc.value} << 32U) | arc.child.node) +
          (static_cast<std::uint64_t>(arc.child.weight) << 44U);
  }
  return storage::spread(sum * 0xda942042e4dd58b5U);
}

template <class Items>
void make_room(Items& items, std::size_t more, const Supervisor& supervisor) {
  if (items.size() + more > items.capacity()) {
    if (items.size() + more > std::numeric_limits<std::uint32_t>::max()) {
      throw std::bad_alloc();
    }
    supervisor.reserve(items.size() * sizeof(items[0]));
    items.reserve(2 * (items.size() + more));
  }
}

}  // namespace

Forest::Forest(Level levels, Supervisor supervisor)
    : supervisor_(std::move(supervisor)),
      nodes_(2),
      drafts_(levels),
      cache_(std::size_t{1} << first_cache_bits),
      next_collection_(supervisor_.first_garbage / sizeof(Arc)) {
  nodes_[all].tuples = 1;
}

void Forest::poll() {
  next_poll_ = work_ + work_between_polls;
  supervisor_.poll();
}

std::uint64_t Forest::bytes() const {
  return (arcs_.size() * sizeof(Arc)) + (nodes_.size() * 2 * sizeof(Node)) + (cache_.size() * sizeof(Line));
}

Edge Forest::search(NodeRef node, Number value) const {
  const std::span<const Arc> own = arcs(node);
  if (value < own.size() && own[value].value == value) {
    return own[value].child;
  }
  const auto found = std::ranges::lower_bound(own, value, {}, &Arc::value);
  return found != own.end() && found->value == value ? found->child : Edge{nodes_[node].otherwise};
}

NodeRef Forest::append(Level level, std::span<const Arc> arcs, NodeRef otherwise) {
  make_room(arcs_, arcs.size(), supervisor_);
  make_room(nodes_, 1, supervisor_);
  Node node{static_cast<std::uint32_t>(arcs_.size()), static_cast<std::uint32_t>(arcs.size()), otherwise, level};
  for (const Arc& arc : arcs) {
    const Node& child = nodes_[arc.child.node];
    node.weighted |= arc.child.weight != 0 || child.weighted != 0 ? 1 : 0;
    node.tuples += child.tuples;
  }
  most_tuples_ = std::max(most_tuples_, node.tuples);
  arcs_.append_range(arcs);
  ++made_;
  if (free_.empty()) {
    nodes_.push_back(node);
    return static_cast<NodeRef>(nodes_.size() - 1);
  }
  const NodeRef fresh = free_.back();
  free_.pop_back();
  nodes_[fresh] = node;
  return fresh;
}

Edge Forest::make(Level level, std::span<Arc> arcs, NodeRef otherwise) {
  if (arcs.empty()) {
    return {otherwise};
  }
  assert(std::ranges::is_sorted(arcs, {}, &Arc::value));
  Weight least = arcs[0].child.weight;
  for (const Arc& arc : arcs) {
    assert(arc.child != Edge{otherwise} && nodes_[arc.child.node].level > level);
    least = std::min(least, arc.child.weight);
  }
  assert(least == 0 || otherwise == none);
  for (Arc& arc : least == 0 ? std::span<Arc>() : arcs) {
    arc.child = arc.child + -least;
  }
  charge(arcs.size() + work_for_a_lookup);
  const storage::Hash hash = hash_of(level, arcs, otherwise);
  const auto matches = [&](NodeRef known) {
    return nodes_[known].level == level && nodes_[known].otherwise == otherwise &&
           std::ranges::equal(this->arcs(known), arcs);
  };
  if (const std::optional<NodeRef> known = unique_.find(hash, matches)) {
    return {*known, least};
  }
  const NodeRef fresh = append(level, arcs, otherwise);
  unique_.add(hash, fresh);
  return {fresh, least};
}

Edge Forest::pop(Level level, std::size_t start, NodeRef otherwise) {
  const Edge made = make(level, std::span(stack_).subspan(start), otherwise);
  stack_.resize(start);
  return made;
}

bool Forest::add(Level level, Number value, Edge child) {
  if (child.node == none) {
    return false;
  }
  Draft& draft = drafts_[level];
  if (value >= draft.children.size()) {
    draft.children.resize((2 * std::size_t{value}) + 2);
  }
  const Edge before = draft.children[value];
  if (before.node == none) {
    draft.values.push_back(value);
  }
  draft.children[value] = unite(before, child);
  return draft.children[value] != before;
}

Edge Forest::finish(Level level) {
  Draft& draft = drafts_[level];
  if (!std::ranges::is_sorted(draft.values)) {
    std::ranges::sort(draft.values);
  }
  const std::size_t start = stack_.size();
  for (const Number value : draft.values) {
    stack_.push_back({value, std::exchange(draft.children[value], {})});
  }
  draft.values.clear();
  return pop(level, start, none);
}

// Bryant's apply, as a merge of two lists of arcs. A node that lies below the level counts as one with no arcs. Where
// all other values of one side lead nowhere, the other side's arcs are passed over by binary search.
template <Forest::Tag Operation>
Edge Forest::merge(NodeRef a, NodeRef b, Weight offset) {
  const Question question{Operation, a, b, static_cast<std::uint32_t>(offset)};
  if (const Edge* known = recall(question)) {
    return *known;
  }
  const auto apply = [&](Edge left, Edge right) {
    if constexpr (Operation == uniting) {
      return unite(left, right + offset);
    } else if constexpr (Operation == intersecting) {
      return intersect(left, right);
    } else {
      return subtract(left, right.node);
    }
  };
  struct Side {
    std::uint32_t at;
    std::uint32_t end;
    Edge otherwise;
  };
  const Level level = std::min(nodes_[a].level, nodes_[b].level);
  const auto side_of = [&](NodeRef ref) {
    const Node& node = nodes_[ref];
    return node.level == level ? Side{node.first, node.first + node.size, {node.otherwise}} : Side{0, 0, {ref}};
  };
  const auto next = [&](const Side& side) { return side.at == side.end ? ~Number{0} : arcs_[side.at].value; };
  const auto skip = [&](Side& side, Number value) {
    if (next(side) < value) {
      side.at = std::ranges::lower_bound(&arcs_[side.at], arcs_.data() + side.end, value, {}, &Arc::value) - &arcs_[0];
    }
  };
  Side left = side_of(a);
  Side right = side_of(b);
  const bool left_leads = Operation != uniting && left.otherwise.node == none;
  const bool right_leads = Operation == intersecting && right.otherwise.node == none;
  const Edge otherwise = apply(left.otherwise, right.otherwise);
  const std::size_t start = stack_.size();
  for (std::uint64_t visited = 0;; ++visited) {
    if (left_leads) {
      skip(right, next(left));
    }
    if (right_leads) {
      skip(left, next(right));
    }
    const Number value = std::min(next(left), next(right));
    if (value == ~Number{0}) {
      charge(visited);
      return remember(question, pop(level, start, otherwise.node));
    }
    const Edge from_left = next(left) == value ? arcs_[left.at++].child : left.otherwise;
    const Edge from_right = next(right) == value ? arcs_[right.at++].child : right.otherwise;
    if (const Edge child = apply(from_left, from_right); child != otherwise) {
      stack_.push_back({value, child});
    }
  }
}

Edge Forest::unite(Edge a, Edge b) {
  if (a.node > b.node) {
    std::swap(a, b);
  }
  if (a.node == none) {
    return b;
  }
  if (a.node == b.node || a.node == all) {
    return {a.node, std::min(a.weight, b.weight)};
  }
  return merge<uniting>(a.node, b.node, (b + -a.weight).weight) + a.weight;
}

Edge Forest::intersect(Edge a, Edge b) {
  if (a.node > b.node) {
    std::swap(a, b);
  }
  if (a.node == none) {
    return {};
  }
  if (a.node == all || (a.node == b.node && nodes_[a.node].weighted == 0)) {
    return b + a.weight;
  }
  return merge<intersecting>(a.node, b.node, 0) + a.weight + b.weight;
}

Edge Forest::subtract(Edge a, NodeRef b) {
  if (a.node == none || b == all || a.node == b) {
    return {};
  }
  return b == none ? a : merge<subtracting>(a.node, b, 0) + a.weight;
}

NodeRef Forest::unweighted(NodeRef node) {
  if (nodes_[node].weighted == 0) {
    return node;
  }
  const Question question{unweighing, node};
  if (const Edge* known = recall(question)) {
    return known->node;
  }
  const std::size_t start = stack_.size();
  for (std::uint32_t index = 0; index < nodes_[node].size; ++index) {
    const Arc one = arc(node, index);
    const NodeRef child = unweighted(one.child.node);
    stack_.push_back({one.value, {child}});
  }
  return remember(question, pop(nodes_[node].level, start, none)).node;
}

std::uint32_t Forest::new_tags(std::uint32_t count) {
  assert(count % 2 == 0);
  if (next_tag_ > std::numeric_limits<std::uint32_t>::max() - count) {
    throw std::bad_alloc();
  }
  return std::exchange(next_tag_, next_tag_ + count);
}

Edge Forest::remember(const Question& question, Edge answer) {
  charge(work_for_a_lookup);
  if (2 * ++stored_ > cache_.size() && 2 * cache_.size() * sizeof(Line) <= supervisor_.roomy_bytes) {
    grow_cache();
  }
  cache_[line_of(question)] = {question, answer};
  return answer;
}

void Forest::grow_cache() {
  supervisor_.reserve(2 * cache_.size() * sizeof(Line));
  --cache_shift_;
  stored_ = 0;
  for (const Line& line : std::exchange(cache_, storage::Vector<Line>(2 * cache_.size()))) {
    if (line.question.tag != 0) {
      cache_[line_of(line.question)] = line;
    }
  }
}

// Mark and sweep. The arcs that stay move down in place, in the order in which they lie.
void Forest::collect() {
  assert(stack_.empty());
  std::vector<bool> marked(nodes_.size());
  marked[none] = marked[all] = true;
  std::vector<NodeRef> kept;
  const auto mark = [&](NodeRef node) {
    if (!marked[node]) {
      marked[node] = true;
      kept.push_back(node);
    }
  };
  for (NodeRef node = 0; node < nodes_.size(); ++node) {
    mark(nodes_[node].holders == 0 ? none : node);
  }
  for (const Draft& draft : drafts_) {
    for (const Number value : draft.values) {
      mark(draft.children[value].node);
    }
  }
  for (std::size_t visited = 0; visited < kept.size();) {
    const NodeRef node = kept[visited++];
    mark(nodes_[node].otherwise);
    for (const Arc& arc : arcs(node)) {
      mark(arc.child.node);
    }
  }

  std::ranges::sort(kept, {}, [&](NodeRef node) { return nodes_[node].first; });
  unique_.clear();
  std::uint32_t used = 0;
  for (const NodeRef ref : kept) {
    Node& node = nodes_[ref];
    std::shift_left(arcs_.begin() + used, arcs_.begin() + node.first + node.size, node.first - used);
    node.first = std::exchange(used, used + node.size);
    unique_.add(hash_of(node.level, arcs(ref), node.otherwise), ref);
  }
  arcs_.resize(used);
  free_.clear();
  for (auto node = static_cast<NodeRef>(nodes_.size()); node-- > 0;) {
    if (!marked[node]) {
      free_.push_back(node);
    }
  }
  for (Line& line : cache_) {
    const auto& [tag, a, b, c] = line.question;
    if (!marked[a] || !marked[b] || (tag != uniting && !marked[c]) || (tag % 2 == 0 && !marked[line.answer.node])) {
      line = {};
    }
  }
  made_ = kept.size();
  next_collection_ =
      std::max(std::min(2 * next_collection_, supervisor_.roomy_bytes / sizeof(Arc)), 2 * (used + (2 * made_)));
  ++collections_;
}

}  // namespace riffle::diagram
