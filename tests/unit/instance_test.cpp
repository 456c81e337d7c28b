// Families of instances: their sizes, what they cover, and the files and settings that describe them.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <numeric>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "catch.hpp"
#include "instance/family.hpp"

namespace riffle::instance::instance_test {
namespace {

using Catch::Matchers::ContainsSubstring;
using eval::NodeId;
using Key = std::vector<int>;

lang::Setting option(const std::string& value) { return {.value = value}; }

Request network(const std::string& topology, const std::string& initiators = "all", const std::string& ids = "index") {
  return {.topology = option(topology), .initiators = option(initiators), .ids = option(ids)};
}

Request routes(const std::string& value, bool reduce = true) { return {.routes = option(value), .reduce = reduce}; }
Request scenario(const std::string& value) { return {.scenario = option(value)}; }

const lang::Program blind{};
const lang::Program sees_ids{.dependence = {.ids = true}};
const lang::Program sees_order{.dependence = {.ids = true, .order = true}};

struct Weighted {
  eval::Instance instance;
  std::uint64_t weight = 1;
};

// Every instance, once the promises that hold for all families are checked.
std::vector<Weighted> expand(const lang::Program& program, const Request& request) {
  const Family family = open_family(program, request);
  std::vector<Weighted> all;
  std::uint64_t size = 0;
  std::optional<Group> last;
  bool sound = true;
  while (auto group = family.next()) {
    sound =
        sound && group->initiator_sets.size() <= 1024 && group->instance.initiators == group->initiator_sets.front();
    sound = sound && (!program.dependence.order || std::ranges::is_sorted(group->instance.ids));
    sound = sound && (!last || (last->shape <= group->shape && last->instance.size() <= group->instance.size()));
    if (last && last->shape == group->shape) {
      sound = sound && last->instance.topology == group->instance.topology &&
              last->instance.scenario == group->instance.scenario && last->initiator_sets == group->initiator_sets;
    }
    for (const auto& set : group->initiator_sets) {
      all.push_back({.instance = group->instance, .weight = group->weight});
      all.back().instance.initiators = set;
      size += group->weight;
    }
    last = std::move(group);
  }
  CHECK(sound);
  CHECK(size == family.size);
  CHECK_FALSE(family.next());
  return all;
}

eval::Instance only(const Request& request, const lang::Program& program = blind) {
  const auto all = expand(program, request);
  REQUIRE(all.size() == 1);
  return all.front().instance;
}

std::string refusal(const Request& request, const lang::Program& program = blind) {
  try {
    open_family(program, request);
  } catch (const lang::Error& error) {
    return error.what();
  }
  return "accepted";
}

// Equal for instances that no renumbering tells apart, found by trying them all.
Key least_key(const eval::Instance& instance, bool with_ids, bool renumber = true) {
  const auto& topology = *instance.topology;
  std::vector<NodeId> order(instance.size());
  std::ranges::iota(order, 0);
  std::set<Key> keys;
  do {
    Key key;
    for (const NodeId p : order) {
      key.push_back(with_ids ? instance.ids[p] : 0);
      key.push_back(instance.initiators[p] ? 1 : 0);
      for (const NodeId q : order) {
        const auto at = std::ranges::find(topology.out[p], q);
        key.push_back(at == topology.out[p].end() ? 0 : topology.weights[p][at - topology.out[p].begin()]);
        key.push_back(!topology.successor.empty() && topology.successor[p] == q ? 1 : 0);
      }
    }
    keys.insert(key);
  } while (renumber && std::ranges::next_permutation(order).found);
  return *keys.begin();
}

std::set<Key> keys_of(const lang::Program& program, const Request& request) {
  std::set<Key> keys;
  for (const auto& [instance, weight] : expand(program, request)) {
    keys.insert(least_key(instance, program.dependence.ids, program.roles.size() < 2));
  }
  return keys;
}

// Every connected graph on the nodes 0 to 3, with weights up to `heaviest`, as text.
std::vector<std::string> labelled_graphs(int heaviest) {
  std::vector<std::string> texts{"edges(0, 1, 2, 3"};
  for (const char* edge : {"0-1", "0-2", "0-3", "1-2", "1-3", "2-3"}) {
    for (const auto& text : std::vector(texts)) {
      for (int weight = 1; weight <= heaviest; ++weight) texts.push_back(fmt::format("{}, {}:{}", text, edge, weight));
    }
  }
  for (auto& text : texts) text += ")";
  std::erase_if(texts, [](const std::string& text) { return refusal(network(text)) != "accepted"; });
  return texts;
}

std::vector<std::string> id_lists(const std::string& ids, int n) {
  if (ids != "any") return {ids};
  std::vector<int> list(n);
  std::ranges::iota(list, 0);
  std::vector<std::string> lists;
  do {
    lists.push_back(fmt::format("{}", fmt::join(list, ",")));
  } while (std::ranges::next_permutation(list).found);
  return lists;
}

// Files that last as long as the test.
class Folder {
 public:
  Folder() { std::filesystem::create_directories(path_); }
  ~Folder() { std::filesystem::remove_all(path_); }

  [[nodiscard]] std::string write(const std::string& name, const std::string& text) const {
    std::ofstream(path_ / name, std::ios::binary) << text;
    return path_ / name;
  }

 private:
  std::filesystem::path path_ = std::filesystem::temp_directory_path() / fmt::format("riffle (files) {}", getpid());
};

// The text as it is, and as Windows saves it.
std::vector<std::string> saved_forms(const std::string& text) {
  std::string windows = "\xEF\xBB\xBF";
  for (const char c : text) windows += c == '\n' ? "\r\n" : std::string(1, c);
  return {text, windows + "\r\n\r\n"};
}

TEST_CASE("trees and connected graphs are as many as OEIS A000055 and A001349 say", "[instance][slow]") {
  const std::vector<std::size_t> trees{1, 1, 1, 2, 3, 6, 11, 23, 47, 106, 235};
  const std::vector<std::size_t> graphs{1, 1, 2, 6, 21, 112, 853};
  for (std::size_t n = 1; n <= trees.size(); ++n) {
    CHECK(expand(blind, network(fmt::format("trees({})", n))).size() == trees[n - 1]);
  }
  for (std::size_t n = 1; n <= graphs.size(); ++n) {
    CHECK(expand(blind, network(fmt::format("graphs({})", n))).size() == graphs[n - 1]);
  }
}

TEST_CASE("id orders are counted up to automorphism", "[instance][slow]") {
  CHECK(expand(sees_ids, network("trees(2..5)", "any", "any")).size() == 4139);
  CHECK(expand(sees_ids, network("trees(7)", "all", "any")).size() == 16807);   // Cayley
  CHECK(expand(sees_ids, network("graphs(6)", "all", "any")).size() == 26704);  // OEIS A001187
  CHECK(expand(sees_ids, network("ring(2..6)", "all", "any")).size() == 1 + 2 + 6 + 24 + 120);
  CHECK(expand(sees_ids, network("star(200)", "all", "any")).size() == 200);
  CHECK(expand(sees_ids, network("star(11)", "any", "any")).size() == 11UL * 2047);
  CHECK(open_family(sees_ids, network("trees(2..8)", "any", "any")).size == 69'066'996);
  CHECK(open_family(sees_ids, network("graphs(8)", "all", "any")).size == 251'548'592);
}

TEST_CASE("one group stands for all id orders of a program that cannot see them", "[instance]") {
  auto request = network("trees(2..5)", "any", "any");
  CHECK(expand(blind, request).size() == 3 + 7 + (2 * 15) + (3 * 31));
  request.reduce = false;
  CHECK(expand(blind, request).size() == 4139);
}

TEST_CASE("any ids give each distinct case of a topology exactly once", "[instance][slow]") {
  const std::string topology = GENERATE(
      "path(5)", "star(5)", "wheel(5)", "ring(5)", "directed_ring(5)", "ring(5) weights 1,2,1,2,2", "binary(5)",
      "complete(5)", "edges(0-1:2, 0-2:2, 0-3, 0-4)", "edges(0->1, 1->0, 0->2, 2->0, 0->3, 3->4, 4->0)");
  const std::string initiators = GENERATE("all", "1", "0,2");
  CAPTURE(topology, initiators);
  std::set<Key> expected;
  for (const auto& ids : id_lists("any", 5)) {
    // Ids are distinct, so sorting by them is a canonical form.
    expected.insert(least_key(only(network(topology, initiators, ids), sees_order), true, false));
  }
  std::multiset<Key> found;
  for (const auto& each : expand(sees_order, network(topology, initiators, "any"))) {
    found.insert(least_key(each.instance, true, false));
  }
  CHECK(std::ranges::equal(found, expected));
}

TEST_CASE("a census covers what all labelled graphs do", "[instance][slow]") {
  const auto program =
      GENERATE(values<lang::Program>({blind, sees_ids, sees_order, {.roles = {{}, {}}, .dependence = {.ids = true}}}));
  const auto [initiators, ids, heaviest] = GENERATE(table<std::string, std::string, int>(
      {{"one", "index", 1}, {"0,2", "index", 1}, {"1", "any", 1}, {"3", "7,2,9,4", 1}, {"all", "index", 2}}));
  CAPTURE(program.dependence.ids, program.dependence.order, program.roles.size(), initiators, ids, heaviest);
  static const std::vector graphs{labelled_graphs(1), labelled_graphs(2)};
  std::set<Key> expected;
  for (const auto& graph : graphs[heaviest - 1]) {
    for (const auto& list : id_lists(program.dependence.ids ? ids : "index", 4)) {
      expected.merge(keys_of(program, network(graph, initiators, list)));
    }
  }
  CHECK(keys_of(program, network(fmt::format("graphs(4) weights 1..{}", heaviest), initiators, ids)) == expected);
}

// The same graphs, with each order of the weights 1 to m on their m edges.
std::vector<std::string> with_distinct_weights(const std::vector<std::string>& graphs) {
  std::vector<std::string> texts;
  for (const std::string& graph : graphs) {
    std::string weights(std::ranges::count(graph, ':'), '1');
    std::ranges::iota(weights, '1');
    do {
      std::string& text = texts.emplace_back(graph);
      for (std::size_t at = 0; const char weight : weights) text[at = text.find(':', at) + 1] = weight;
    } while (std::ranges::next_permutation(weights).found);
  }
  return texts;
}

TEST_CASE("distinct weights cover every order, each once", "[instance][slow]") {
  const auto program = GENERATE(values<lang::Program>({blind, sees_ids, {.roles = {{}, {}}}}));
  const auto [initiators, ids] =
      GENERATE(table<std::string, std::string>({{"all", "index"}, {"1", "index"}, {"all", "any"}}));
  const auto [topology, graphs] = GENERATE(table<std::string, std::vector<std::string>>({
      {"path(2)", {"edges(0-1:1)"}},
      {"star(4)", {"edges(0-1:1, 0-2:1, 0-3:1)"}},
      {"grid(2,2)", {"edges(0-1:1, 0-2:1, 1-3:1, 2-3:1)"}},
      {"directed_ring(4)", {"edges(0->1:1, 1->2:1, 2->3:1, 3->0:1)"}},
      {"graphs(3)",
       {"edges(0-1:1, 0-2:1)", "edges(0-1:1, 1-2:1)", "edges(0-2:1, 1-2:1)", "edges(0-1:1, 0-2:1, 1-2:1)"}},
  }));
  CAPTURE(program.dependence.ids, program.roles.size(), initiators, ids, topology);
  std::set<Key> expected;
  for (const auto& graph : with_distinct_weights(graphs))
    expected.merge(keys_of(program, network(graph, initiators, ids)));
  const Request request = network(topology + " weights distinct", initiators, ids);
  CHECK(keys_of(program, request) == expected);
  if (ids == "index") CHECK(open_family(program, request).size == expected.size());
}

TEST_CASE("distinct weights are counted without being listed", "[instance]") {
  CHECK(expand(blind, network("complete(4) weights distinct")).size() == 720 / 24);
  CHECK(expand(blind, network("ring(5) weights distinct")).size() == 120 / 5);  // it is oriented
  CHECK(expand(blind, network("star(30) weights distinct")).size() == 1);
  CHECK(open_family(blind, network("complete(5) weights distinct")).size == 3'628'800 / 120);
  // Connected graphs on 4 numbered nodes: 16 with 3 edges, 15 with 4, 6 with 5 and one with 6.
  CHECK(expand(sees_ids, network("graphs(4) weights distinct")).size() == 16 * 6 + 15 * 24 + 6 * 120 + 720);
  CHECK_THAT(refusal(network("complete(512) weights distinct")), ContainsSubstring("more than 1,000,000 orders"));
}

TEST_CASE("routes on a wide board name cells by their coordinates", "[instance]") {
  const auto all = expand(blind, routes("1 on 27x1 length 1 leave", false));
  CHECK(describe(all.back().instance) == R"x(routes "(26,0)" out0)x");
  CHECK(open_family(blind, routes("1 on 1024x900 length 1 park")).size == 1024 * 900);
}

TEST_CASE("named topologies have their documented edges", "[instance]") {
  const auto [name, edges, diameter] = GENERATE(table<std::string, std::string, int>({
      {"path(1)", "edges(0)", 0},
      {"path(3)", "edges(0-1, 1-2)", 2},
      {"star(4)", "edges(0-1, 0-2, 0-3)", 2},
      {"binary(5)", "edges(0-1, 0-2, 1-3, 1-4)", 3},
      {"complete(3)", "edges(0-1, 0-2, 1-2)", 1},
      {"wheel(4)", "complete(4)", 1},
      {"wheel(5)", "edges(0-1, 0-2, 0-3, 0-4, 1-2, 1-4, 2-3, 3-4)", 2},
      {"ladder(5)", "edges(0-1, 0-2, 1-3, 2-3, 2-4)", 3},
      {" grid( 3, 2 )", "edges(0-1, 0-3, 1-2, 1-4, 2-5, 3-4, 4-5)", 3},
      {"ring(2)", "ring(2)", 1},
      {"ring(5)", "ring(5)", 2},
      {"edges(1->2, 2->0, 0->1)", "directed_ring(3)", 2},
  }));
  const auto instance = only(network(name));
  CHECK(describe(instance).starts_with(edges + ", initiators"));
  CHECK(instance.topology->diameter == diameter);
  CHECK(only({.fixed_size = 4}).topology->edge_count == 6);
}

TEST_CASE("renumbering by id keeps names, weights and distances", "[instance]") {
  const auto instance = only(network("edges(a-b:5, b-c:7)", "a", "9,1,4"), sees_order);
  CHECK(instance.topology->names == std::vector<std::string>{"b", "c", "a"});
  CHECK(instance.ids == std::vector{1, 4, 9});
  CHECK(instance.initiators == std::vector{false, false, true});
  CHECK(instance.topology->weights[0] == std::vector{7, 5});
  CHECK(instance.topology->in[2] == std::vector<NodeId>{0});
  CHECK(instance.topology->distances[1] == std::vector{1, 0, 2});
}

TEST_CASE("a description works as options", "[instance]") {
  const std::string topology = GENERATE("trees(1..4)", "ring(2..3) weights 1..2", "directed_ring(3)",
                                        R"(edges(z-"a \"b\"":-2, z-Москва, all-Москва))", "edges(10-2, 2-7)");
  const auto program = GENERATE(sees_ids, sees_order);
  for (const auto& [instance, weight] : expand(program, network(topology, "one", "any"))) {
    const auto text = describe(instance);
    const auto first = text.find(", initiators ");
    const auto second = text.find(", ids ");
    const auto again = only(
        network(text.substr(0, first), text.substr(first + 13, second - first - 13), text.substr(second + 6)), program);
    CHECK(describe(again) == text);
    CHECK(least_key(again, true, false) == least_key(instance, true, false));
  }
}

TEST_CASE("bad settings are refused with their cause", "[instance]") {
  const auto [request, cause] = GENERATE(table<Request, std::string>({
      {network("tres(3)"), "did you mean 'trees'"},
      {network("trees(5..3)"), "is empty"},
      {network("path(0)"), "from 1 to 512"},
      {network("path(99999999999)"), "32 bits"},
      {network("path(3"), "expected ')'"},
      {network("path(3) x"), "expected nothing more"},
      {network("grid(100,100)"), "10000 nodes"},
      {network("graphs(9)"), "graph6"},
      {network("edges(0-1, 2-3)"), "disconnected"},
      {network("edges(0->1)"), "from '1' to '0'"},
      {network("edges(0-0)"), "to itself"},
      {network("edges(0-1, 1-0:2)"), "two weights"},
      {network("edges(0-1, 1->2)"), "do not mix"},
      {network("complete(8) weights 1..2"), "268,435,456 weightings"},
      {network("binary(20)", "all", "any"), "about 3.8e+16 instances"},
      {network("path(512)", "any", "any"), "more than"},
      {network("trees(2..4)", "0,2"), "'2' is not one of the 2 nodes"},
      {network("path(3)", "0,0"), "listed twice"},
      {network("path(3)", "all", "0,1"), "2 ids for 3 nodes"},
      {network("path(3)", "all", "anny"), "not an id"},
      {network("missing.dot"), "missing.dot"},
      {Request{}, "no topology"},
      {Request{.topology = option("path(3..4)"), .fixed_size = 3}, "roles take 3 nodes"},
      {Request{.fixed_size = 513}, "processes have 513 nodes"},
      {Request{.topology = option("path(3)"), .routes = option("")}, "only one of"},
      {routes("5 on 2x2 length 2 park"), "empty"},
      {routes("9 on 3x3 length 5 open"), "tuples of routes"},
      {routes("2 on 2x2 length 2 closed"), "expected an ending"},
  }));
  CHECK_THAT(refusal(request), ContainsSubstring(cause));
}

TEST_CASE("a model's needs are enforced", "[instance]") {
  CHECK_THAT(refusal(network("graphs(2..3)"), {.needs_tree = true}), ContainsSubstring("needs a tree"));
  CHECK(refusal(network("trees(1..9)"), {.needs_tree = true}) == "accepted");
  CHECK_THAT(refusal(network("graphs(3)"), {.needs_ring = true}), ContainsSubstring("needs a ring"));
  CHECK(refusal(network("edges(0-1, 1-2, 2-0)"), {.needs_ring = true}) == "accepted");
  CHECK_THAT(refusal(network("complete(3)"), {.dependence = {.orientation = true}}),
             ContainsSubstring("oriented ring"));
  CHECK_THAT(refusal(network("path(2)"), {.needs_agents = true}), ContainsSubstring("needs agents"));
  const lang::Program roles{.roles = {{}, {}}, .dependence = sees_order.dependence};
  CHECK_THAT(refusal(network("path(3)", "all", "any"), roles), ContainsSubstring("several roles"));
  CHECK(expand(roles, network("trees(4)")).size() == 16);
}

TEST_CASE("graph files carry names and weights", "[instance]") {
  const auto [name, text] = GENERATE(table<std::string, std::string>({
      {"g.dot", "// map\ngraph G {\n\tnode [shape=box]\n\tМинск -- \"a_x b\" [weight=5, color=red]\n\"a_x b\" -- c\n}"},
      {"g.graphml", R"(<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="w" for="edge" attr.name="weight" attr.type="double"/><key id="n" for="node" attr.name="name" attr.type="string"/>
<key id="y" for="node" yfiles.type="nodegraphics"/>
<graph edgedefault="undirected"><node id="Минск"><data key="y"><shape/></data></node>
<node id="n1"><data key="n">a_x b</data></node><node id="c"/>
<edge source="Минск" target="n1"><data key="w">5.0</data></edge><edge source="c" target="n1"/></graph></graphml>)"},
      {"g.txt", "# map\nМинск\t\"a_x b\" 5\n\nc \"a_x b\"  # light"},
      {"g.edges", "Минск \"a_x b\" {'weight': 5}\n\"a_x b\" c {}\n"},
      {"g.csv", "Минск,a_x b,5\na_x b,c\n"},
      {"g.csv", "Минск,a_x\u00A0b,5\na_x b,c\n"},
      {"g.tsv", "Минск\ta_x b\t5\na_x b\tc\t# light\n"},
      {"g.csv", "weight,target,source\n5,a_x b,Минск\n1,c,a_x b\n"},
      {"g.CSV", "Source,Target,Weight\nМинск,\"a_x b\",5\n\"a_x b\",c,1\n"},
  }));
  const Folder folder;
  for (const auto& form : saved_forms(text)) {
    CHECK(describe(only(network(folder.write(name, form), "c"))) ==
          R"(edges(Минск-"a_x b":5, "a_x b"-c), initiators c, ids 0,1,2)");
  }
}

TEST_CASE("a directed cycle in a file is an oriented ring", "[instance]") {
  const Folder folder;
  const auto ring = only(network(folder.write("ring.gv", "digraph { b -> a -> c -> b }")));
  CHECK(ring.topology->names == std::vector<std::string>{"b", "a", "c"});
  CHECK(ring.topology->successor == std::vector<NodeId>{1, 2, 0});
}

TEST_CASE("graph6 gives its graphs smallest first", "[instance]") {
  const Folder folder;
  for (const auto& form : saved_forms(">>graph6<<DF{\nDQc\n\n@\nA_")) {
    std::vector<std::string> found;
    for (const auto& each : expand(blind, network(folder.write("g.g6", form), "0"))) {
      const auto text = describe(each.instance);
      found.push_back(text.substr(0, text.find(')') + 1));
    }
    CHECK(found == std::vector<std::string>{"edges(0)", "edges(0-1)", "edges(0-2, 0-4, 1-3, 3-4)",
                                            "edges(0-3, 0-4, 1-3, 1-4, 2-3, 2-4, 3-4)"});
  }
  CHECK(only(network(folder.write("k64.g6", "~?@?" + std::string(336, '~')))).topology->edge_count == 2016);
}

TEST_CASE("bad graph files are refused with their cause", "[instance]") {
  const auto [name, text, cause] = GENERATE(table<std::string, std::string, std::string>({
      {"g.g6", "A_\nA?", "g.g6:2:1: error: the graph is disconnected"},
      {"g.g6", "DF", "too short"},
      {"g.g6", "A__", "too long"},
      {"g.g6", ":Fa@x^", "sparse6"},
      {"g.g6", "~~~~~~~~", "at most 512"},
      {"g.g6", "\n", "no graph"},
      {"g.txt", "0 1\n1 2 2.5", "g.txt:2:1: error: the weight '2.5'"},
      {"g.txt", "0 1 1 1", "two nodes"},
      {"g.txt", "room 1,2", "both blanks and commas"},
      {"g.txt", "", "no nodes"},
      {"g.csv", "a,,5", "is empty"},
      {"g.csv", "a,b,#N/A", "g.csv:1:1: error: '#N/A' is a spreadsheet's error value"},
      {"g.csv", "#REF!,b\nb,c", "'#REF!' is a spreadsheet's"},
      {"g.txt", "a\tb\t#DIV/0!", "'#DIV/0!' is a spreadsheet's"},
      {"g.dot", "graph { a -- }", "not valid DOT"},
      {"g.dot", "graph { a -- b; c }", "disconnected"},
      {"g.dot", "graph " + std::string(100'000, '{'), "nested"},
      {"g.graphml", "<graphml>\n<graph", "g.graphml:2:1: error: this is not valid XML"},
      {"g.graphml", R"(<graphml><graph edgedefault="directed"><edge source="a" target="b"/></graph></graphml>)",
       "not declared"},
  }));
  const Folder folder;
  CHECK_THAT(refusal(network(folder.write(name, text))), ContainsSubstring(cause));
}

TEST_CASE("route families have the sizes of the reference sweeps", "[instance][slow]") {
  const auto [family, size] = GENERATE(table<std::string, std::uint64_t>({
      {"2 on 2x3 length 4 loop", 4624},
      {"2 on 2x3 length 6 leave", 9008},
      {"2 on 2x3 length 6 open", 10816},
      {"2 on 2x3 length 6 park", 9008},
      {"3 on 2x3 length 2 open", 8000},
      {"3 on 2x3 length 3 open", 64000},
      {"3 on 2x3 length 3 park", 35136},
      {"3 on 2x3 length 4 open", 314432},
      {"3 on 2x3 length 5 open", 681472},
      {"4 on 2x2 length 2 open", 20736},
  }));
  CHECK(open_family(blind, routes(family)).size == size);
  CHECK(expand(blind, routes(family)).size() < size / 10);
}

// Equal for scenarios that differ only in the resources' names, and perhaps in the order of the agents.
Key route_key(const eval::Scenario& agents, bool permute) {
  std::vector<NodeId> order(agents.routes.size());
  std::ranges::iota(order, 0);
  std::set<Key> keys;
  do {
    Key key;
    std::map<eval::ResourceId, int> names;
    for (const NodeId p : order) {
      for (const auto& action : agents.routes[p].actions)
        key.push_back(names.emplace(action[0], names.size()).first->second);
      key.push_back(-1);
    }
    keys.insert(key);
  } while (permute && std::ranges::next_permutation(order).found);
  return *keys.begin();
}

TEST_CASE("a reduced route family gives the first tuple of each class, with the class's size", "[instance][slow]") {
  const std::string family = GENERATE("3 on 2x2 length 3 open", "3 on 2x2 length 2 park", "2 on 3x2 length 4 leave");
  const auto program = GENERATE(blind, sees_ids);
  std::vector<std::pair<std::string, std::uint64_t>> expected;
  std::map<Key, std::size_t> classes;
  for (const auto& each : expand(program, routes(family, false))) {
    const auto [entry, added] =
        classes.emplace(route_key(*each.instance.scenario, !program.dependence.ids), classes.size());
    if (added) expected.emplace_back(describe(each.instance), 0);
    ++expected[entry->second].second;
  }
  std::vector<std::pair<std::string, std::uint64_t>> found;
  for (const auto& each : expand(program, routes(family))) found.emplace_back(describe(each.instance), each.weight);
  CHECK(found == expected);
}

TEST_CASE("whatever takes long to count or to list can be ended", "[instance][slow]") {
  const Request request =
      GENERATE(routes("29 on 1x2 length 1 open"), routes("3 on 3x3 length 9 park"),
               routes("9 on 3x3 length 1 park", false), network("trees(16)"), network("trees(11)", "all", "any"),
               network("trees(4..9)", "0,1,2,3"), network("path(13) weights 1..3"), network("graphs(5) weights 1..3"),
               network("path(30)", "any"), network("complete(200) weights 2", "all", "any"));
  struct Enough {};
  int polls = 0;
  const auto list = [&] {
    const Family family = open_family(blind, request, [&] { ++polls == 150 ? throw Enough{} : void(); });
    while (family.next()) {
    }
  };
  CHECK_THROWS_AS(list(), Enough);
  CHECK(expand(blind, network("star(4)", "all", "any")).size() == 1);
}

TEST_CASE("endings add private resources", "[instance]") {
  CHECK(describe(only(routes("2 on 1x1 length 1 open"))) == "routes in0 a1 out0 | in1 a1 out1");
  CHECK(describe(only(routes("2 on 1x1 length 1 loop"))) == "routes home0 a1 (cyclic) | home1 a1 (cyclic)");
  CHECK(describe(only(routes("2 on 2x1 length 1 leave"))) == "routes a1 out0 | b1 out1");
  CHECK(describe(only(routes("2 on 1x2 length 1 park"))) == "routes a1 | a2");
  CHECK(only(routes("40 on 1x1 length 1 open")).scenario->resources.size() == 81);
}

TEST_CASE("a scenario file gives routes and cells", "[instance]") {
  const Folder folder;
  for (const auto& form : saved_forms(R"({"board": {"width": 2, "height": 3, "cells": {"вход": [0, 1]}},
	"agents": [{"route": [["вход"], ["b3", "x"]]}, {"cyclic": true, "route": [["x", "b3"], ["c1"]]}]})")) {
    const auto request = scenario(folder.write("no #1.json", form));
    CHECK(open_family(blind, request).named);
    const auto instance = only(request);
    const auto& agents = *instance.scenario;
    CHECK(describe(instance) == "scenario no #1");
    CHECK(agents.resources == std::vector<std::string>{"вход", "b3", "x", "c1"});
    CHECK(agents.routes[1].actions == std::vector<std::vector<eval::ResourceId>>{{1, 2}, {3}});
    CHECK((!agents.routes[0].cyclic && agents.routes[1].cyclic));
    std::string cells;
    for (const auto& cell : agents.cells) cells += cell ? fmt::format("({},{})", cell->x, cell->y) : "-";
    CHECK(cells == "(0,1)(1,2)--");
  }
}

TEST_CASE("a list of scenarios is a family, or gives one by name", "[instance]") {
  const Folder folder;
  const auto path = folder.write("list.json", R"({"note": "", "scenarios": [
    {"name": "pair", "agents": [{"route": [["a"]]}, {"route": [["b"]]}]},
    {"name": "solo", "agents": [{"route": [["a"]]}]}]})");
  CHECK(expand(blind, scenario(path)).size() == 2);
  CHECK_FALSE(open_family(blind, scenario(path)).named);
  CHECK(only(scenario(path + "#pair")).scenario->cells.empty());
  CHECK_THAT(refusal(scenario(path + "#sole")), ContainsSubstring("did you mean 'solo'"));

  const lang::Location in_spec{.source = lang::read_source(folder.write("a.spec", "")), .line = 1, .column = 1};
  Request request{.scenario = lang::Setting{.value = R"("list.json" pair)", .where = in_spec}};
  CHECK(only(request).size() == 2);
  request.routes = option("1 on 1x1 length 1 park");
  CHECK(only(request).size() == 1);
}

TEST_CASE("bad scenarios name the agent and the cause", "[instance]") {
  const auto [agent, cause] = GENERATE(table<std::string, std::string>({
      {R"({"route": [["x", "a"]]})", "s.json:2:12: error: agent 1: shared start: agent 0 also starts in 'a'"},
      {R"({"route": []})", "s.json:2:2: error: agent 1: the route is empty"},
      {R"({"route": [["b"], []]})", "agent 1: action 1 is empty"},
      {R"({"route": [["b"]], "cylic": true})", "agent 1: unknown key 'cylic'"},
      {R"({"route": [["b"]], "cyclic": 1})", "agent 1: 'cyclic' must be true or false"},
      {R"({"route": ["b"]})", "agent 1: action 0 must be a list"},
      {R"({"route": [[3]]})", "agent 1: a resource must be a string"},
      {R"({"route": [["b"]], "route": [["c"]]})", "s.json:2:20: error: agent 1: duplicate key 'route'"},
      {"{}", "agent 1: the key 'route' is missing"},
      {"7", "agent 1: an agent must be an object"},
      {R"({"route" [["b"]]})", "s.json:2:10: error: this is not valid JSON"},
      {"1e999", "too large"},
      {std::string(100'000, '['), "nested"},
  }));
  const Folder folder;
  const auto path = folder.write("s.json", "{\"agents\": [{\"route\": [[\"a\"]]},\n" + agent + "]}");
  CHECK_THAT(refusal(scenario(path)), ContainsSubstring(cause));
}

}  // namespace
}  // namespace riffle::instance::instance_test
