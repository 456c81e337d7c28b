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
  names.clear();
  sends.clear();
  if (event.runs_code()) {
    names.push_back(outcome.name);
    names.insert(names.end(), outcome.marks.begin(), outcome.marks.end());
  }
  for (std::size_t i = 0; !outcome.failure && i < outcome.sends.size(); ++i) {
    sends.emplace_back(eval::kind_of(outcome.sends[i].message), outcome.sends[i].to);
  }
  std::ranges::sort(points);
  points.erase(std::ranges::unique(points).begin(), points.end());
}

bool Action::is(const eval::Did& did) const {
  return node == did.node && std::ranges::find(names, did.name) != names.end();
}

std::int64_t Action::messages(const eval::Case& bound) const {
  if (bound.from != eval::nobody && bound.from != node) {
    return 0;
  }
  return std::ranges::count_if(sends, [&](const auto& sent) {
    return sent.first == bound.kind.value_or(sent.first) && (bound.to == eval::nobody || bound.to == sent.second);
  });
}

std::size_t hash_value(const Action& action) {
  return boost::hash_value(
      std::tie(action.kind, action.node, action.channel, action.names, action.sends, action.points));
}

}  // namespace riffle::system
