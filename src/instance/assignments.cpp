#include "instance/assignments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "instance/scanner.hpp"
#include "lang/text.hpp"

namespace riffle::instance {
namespace {

NodeSet first_subset(NodeId n, NodeId members) {
  NodeSet set(n);
  std::fill_n(set.begin(), members, true);
  return set;
}

bool is_word(const lang::Setting& setting, std::string_view word) {
  Scanner scanner(setting);
  return scanner.accept(word) && scanner.at_end();
}

// Reads a comma-separated list without repeats.
template <class Read>
auto parse_list(const lang::Setting& setting, Read read) {
  Scanner scanner(setting);
  std::vector<decltype(read(scanner))> items;
  do {
    auto item = read(scanner);
    if (std::ranges::contains(items, item)) scanner.fail(fmt::format("'{}' is listed twice", item));
    items.push_back(std::move(item));
  } while (scanner.accept(","));
  if (!scanner.at_end()) scanner.expect(",");
  return items;
}

}  // namespace

Stream<NodeSet> subsets(NodeId n, NodeId members) {
  // NOLINTNEXTLINE(modernize-use-ranges): the bits of a vector<bool> are not a sortable range before C++23
  return iterate(first_subset(n, members), [](NodeSet& set) { return std::prev_permutation(set.begin(), set.end()); });
}

double count_subsets(NodeId n, NodeId members) {
  double count = 1;
  for (NodeId k = 1; k <= members; ++k) count = count * (n - members + k) / k;
  return count;
}

Initiators::Initiators(const std::optional<lang::Setting>& setting) {
  if (!setting) return;
  where = setting->where;
  if (is_word(*setting, "any")) {
    kind = Kind::any;
  } else if (is_word(*setting, "one")) {
    kind = Kind::one;
  } else if (!is_word(*setting, "all")) {
    kind = Kind::list;
    names = parse_list(*setting, [](Scanner& scanner) { return scanner.name(); });
  }
}

NodeSet Initiators::listed(const Graph& graph) const {
  NodeSet set(graph.size());
  for (const auto& name : names) {
    auto p = static_cast<NodeId>(std::ranges::find(graph.names, name) - graph.names.begin());
    // Where no node is named by a number, a number is a position.
    const auto number = lang::to_integer(name);
    if (number &&
        std::ranges::none_of(graph.names, [](const auto& other) { return lang::to_integer(other).has_value(); })) {
      p = static_cast<NodeId>(*number);
    }
    if (p >= graph.size()) {
      throw lang::Error(where, fmt::format("the initiator '{}' is not one of the {} nodes", name, graph.size()),
                        "initiators are any, one, all, or a list of nodes such as 0,2");
    }
    set[p] = true;
  }
  return set;
}

Stream<NodeSet> Initiators::sets(const Graph& graph) const {
  const NodeId n = graph.size();
  if (kind == Kind::list) return stream_of<NodeSet>({listed(graph)});
  if (kind != Kind::any) return subsets(n, kind == Kind::one ? NodeId{1} : n);
  return flat_map(iterate(NodeId{1}, [n](NodeId& members) { return ++members <= n; }),
                  [n](NodeId members) { return subsets(n, members); });
}

double Initiators::count(const Graph& graph) const {
  if (kind == Kind::any) return std::exp2(graph.names.size()) - 1;
  return kind == Kind::one ? graph.size() : NodeId{1};
}

std::string Initiators::describe() const {
  if (kind == Kind::list) return fmt::format("initiators {}", fmt::join(names, ","));
  if (kind == Kind::one) return "any one initiator";
  return kind == Kind::any ? "any initiators" : "all initiators";
}

Ids::Ids(const std::optional<lang::Setting>& setting) {
  if (!setting) return;
  where = setting->where;
  if (Scanner scanner(*setting); scanner.accept("any")) {
    kind = Kind::any;
    if (scanner.at_end()) return;
    constexpr int largest_start = 2'000'000'000;
    least = scanner.accept("from") && !scanner.at_end() ? lang::to_integer(scanner.name()) : std::nullopt;
    if (!least || *least > largest_start || !scanner.at_end()) {
      scanner.fail("expected 'any' alone, or with the least id", "write 'any from 0' for the ids 0 to n - 1");
    }
  } else if (!is_word(*setting, "index")) {
    kind = Kind::list;
    values = parse_list(*setting, [](Scanner& scanner) {
      const auto word = scanner.name(",");
      const auto id = lang::to_integer(word);
      if (!id) scanner.fail(fmt::format("'{}' is not an id", word), "ids are any, index, or a list such as 2,0,1");
      return *id;
    });
  }
}

std::vector<int> Ids::first(NodeId n) const {
  if (kind == Kind::list) {
    if (values.size() == n) return values;
    throw lang::Error(where, fmt::format("there are {} ids for {} nodes", values.size(), n));
  }
  std::vector<int> ids(n);
  std::ranges::iota(ids, least.value_or(0));
  return ids;
}

std::string Ids::describe() const {
  if (kind == Kind::list) return fmt::format("ids {}", fmt::join(values, ","));
  if (least) return fmt::format("the ids from {} in any order", *least);
  return kind == Kind::any ? "any ids" : "ids by index";
}

}  // namespace riffle::instance
