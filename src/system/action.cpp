#include "system/action.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <tuple>

namespace riffle::system {

void Action::assign(const Event& event, const eval::Outcome& outcome) {
  kind = event.kind;
  node = event.node;
  channel = event.channel;
  crash = event.crash;
  points = outcome.points;
  subject = outcome.subject;
  names.clear();
  sends.clear();
  if (event.runs_code()) {
    names.push_back(outcome.name);
    names.append_range(outcome.marks);
  }
  for (std::size_t i = 0; !outcome.failure && i < outcome.sends.size(); ++i) {
    sends.emplace_back(eval::kind_of(outcome.sends[i].message), outcome.sends[i].to);
  }
  std::ranges::sort(points);
  points.erase(std::ranges::unique(points).begin(), points.end());
}

Action Action::of_start(NodeId node, const eval::Outcome& outcome) {
  Action action({.node = node}, outcome);
  action.names.clear();
  return action;
}

bool Action::is(const eval::Did& did) const { return node == did.node && std::ranges::contains(names, did.name); }

std::int64_t Action::messages(const eval::Case& bound) const {
  if (bound.from != eval::nobody && bound.from != node) {
    return 0;
  }
  return std::ranges::count_if(sends, [&](const auto& sent) {
    return sent.first == bound.kind.value_or(sent.first) && (bound.to == eval::nobody || bound.to == sent.second);
  });
}

std::int64_t Action::cost(lang::ClaimKind measure, const eval::Case& bound) const {
  switch (measure) {
    case lang::ClaimKind::time_bound:
      return kind == EventKind::tick ? 1 : 0;
    case lang::ClaimKind::round_bound:
      return kind == EventKind::round ? 1 : 0;
    case lang::ClaimKind::step_bound:
      return names.empty() ? 0 : 1;
    default:
      return messages(bound);
  }
}

std::size_t hash_value(const Action& action) {
  return action.subject.bits() + boost::hash_value(std::tie(action.kind, action.node, action.channel, action.names,
                                                            action.sends, action.points));
}

}  // namespace riffle::system
