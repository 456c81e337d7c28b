#include "verify/symbolic/conditions.hpp"

#include <algorithm>

namespace riffle::verify::symbolic {

Conditions::Conditions(const FieldMaps& fields, diagram::Forest& forest, eval::SetEvaluator& evaluator, Set states,
                       system::Coverage* coverage)
    : fields_(fields),
      forest_(forest),
      evaluator_(evaluator),
      states_(std::move(states)),
      coverage_(coverage),
      values_(states_.values(forest.levels())) {
  for (const diagram::NodeRef node : states_.nodes()) {
    size_ += forest[node].size + 8;
  }
  for (Level level = 0; level < forest.levels(); ++level) {
    Rewrite same{level};
    for (const Number value : values_[level]) {
      same.pairs.emplace_back(value, value);
    }
    by_level_.push_back(column(same));
  }
  for (const Level level : fields.order.of_node) {
    columns_.nodes.push_back(&by_level_[level]);
  }
  for (const Level level : fields.order.of_channel) {
    if (level != no_level) {
      columns_.channels.push_back(&by_level_[level]);
    }
  }
}

eval::Column Conditions::column(const Rewrite& rewrite) const {
  const auto [node, id] = fields_.order.places[rewrite.level];
  const system::Channel channel = id == system::no_channel ? system::Channel() : fields_.reference.channels()[id];
  eval::Column made{rewrite.level, channel.from, channel.to};
  for (const auto& [from, to] : rewrite.pairs) {
    eval::Column::Entry& entry = made.entries.emplace_back(eval::Column::Entry{from});
    entry.local = node == eval::nobody ? eval::Value() : fields_.node(node, to).local;
    for (const system::Transit& transit : id == system::no_channel ? system::Queue() : fields_.queue(id, to)) {
      entry.parcels.push_back({channel.from, channel.to, transit.message});
    }
  }
  return made;
}

Set Conditions::where(const Question& question) {
  Set given = Set::everything(forest_);
  std::deque<eval::Column> rewritten;
  eval::Columns next = question.rewrites.empty() ? eval::Columns() : columns_;
  for (const Rewrite& rewrite : question.rewrites) {
    eval::Column* made = &rewritten.emplace_back(column(rewrite));
    std::ranges::replace(next.nodes, &by_level_[rewrite.level], made);
    std::ranges::replace(next.channels, &by_level_[rewrite.level], made);
    std::vector<Number> covered(rewrite.pairs.size());
    std::ranges::transform(rewrite.pairs, covered.begin(), &std::pair<Number, Number>::first);
    given &= Set::where(forest_, rewrite.level, std::move(covered));
  }
  const eval::Columns* after = question.rewrites.empty() ? &columns_ : &next;
  std::vector<eval::Formula> goals = eval::goals(fields_.reference.machine(), question.condition);
  return evaluator_.where(
      {question.condition, question.among.value_or(states_), size_, question.all_primed ? after : &columns_, after,
       given, [&](std::size_t goal) { return question.can(goals[goal]); },
       [&](lang::PointId point) { return coverage_ == nullptr || coverage_->has(point); },
       [&](lang::PointId point) { coverage_->add(point); }},
      question.truth);
}

Set Conditions::where_all(lang::Cutoff::Kind kind, bool truth, Set among, const std::vector<Rewrite>& after) {
  const eval::Machine& machine = fields_.reference.machine();
  Set kept = among;
  for (std::uint32_t index = 0; index < machine.program().cutoffs.size(); ++index) {
    if (machine.program().cutoffs[index].kind == kind) {
      kept &= where({eval::cutoff_condition(machine, index), truth, among, after, true});
    }
  }
  return kept;
}

}  // namespace riffle::verify::symbolic
