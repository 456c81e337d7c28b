#include "certificate/diagrams/diagram_proof.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/strong_components.hpp>
#include <unordered_map>
#include <unordered_set>

#include "certificate/diagrams/local_steps.hpp"

namespace riffle::certificate {
namespace {

using Ref = StoredDiagram::Ref;
using Entry = StoredDiagram::Entry;
using lang::ClaimKind;

constexpr std::size_t most_combinations = 2'000'000;

struct TooManyCombinations {};

// The states that have no step, or that can let time pass. It goes down the diagram and carries, for each channel and
// receiver of which it has passed one, what that one has to offer or would take.
class Stillness {
 public:
  Stillness(const system::ReferenceSystem& reference, StoredDiagram& diagram, const LocalSteps& steps, bool ticking,
            const Guard& guard)
      : reference_(reference), diagram_(diagram), steps_(steps), ticking_(ticking), guard_(guard) {}

  // The diagram gains the nodes of the answer.
  Ref among(Ref node) { return keep(node, false, {}); }

 private:
  using Messages = std::map<eval::Value, bool>;  // each with whether it has reached the delay bound, or might have
  using Pending = std::map<system::ChannelId, Messages>;

  // What a value has to do with each channel.
  [[nodiscard]] Pending concerns(std::uint32_t level, const LocalSteps::Value& value) const {
    Pending own;
    if (const system::ChannelId id = steps_.channel_at(level); id != system::no_channel) {
      Messages& offered = own[id];
      for (std::size_t position = 0; position < value.queue->size(); ++position) {
        if (const auto [message, age] = (*value.queue)[position];
            may_come_next(*value.queue, position, reference_.channels()[id].order)) {
          offered[message] |= age >= reference_.environment().delay;
        }
      }
      return own;
    }
    const eval::NodeId node = diagram_.levels[level].field;
    for (auto id = reference_.first_channel_into(node); id < reference_.first_channel_into(node + 1); ++id) {
      if (steps_.level_of(reference_.size() + id)) {
        own[id];
      }
    }
    for (const auto& [id, message] : value.takes) {
      own[id][message] = true;
    }
    return own;
  }

  Ref keep(Ref node, bool has_step, const Pending& pending) {
    if (node == StoredDiagram::end) {
      return has_step == ticking_ ? node : StoredDiagram::nothing;
    }
    const auto [known, fresh] = kept_.try_emplace({node, has_step, pending}, StoredDiagram::nothing);
    if (!fresh) {
      return known->second;
    }
    guard_(0);
    StoredDiagram::Node made{diagram_.nodes[node].level};
    for (const auto& [entry, child] : std::vector(diagram_.nodes[node].arcs)) {
      const LocalSteps::Value& value = steps_.values[made.level][entry];
      bool steps = has_step || value.acts;
      bool presses = value.urgent;
      Pending below = pending;
      for (auto& [id, own] : concerns(made.level, value)) {
        const auto [other, first] = below.try_emplace(id, own);
        for (const auto& [message, old] : first ? Messages() : own) {
          steps |= other->second.contains(message);
          presses |= old && other->second.contains(message) && other->second.at(message);
        }
        below.erase(first ? system::no_channel : id);
      }
      if (const Ref rest = (ticking_ ? presses : steps) ? StoredDiagram::nothing : keep(child, steps, below)) {
        made.arcs.emplace_back(entry, rest);
      }
    }
    if (!made.arcs.empty()) {
      known->second = static_cast<Ref>(diagram_.nodes.size());
      diagram_.nodes.push_back(std::move(made));
    }
    return known->second;
  }

  const system::ReferenceSystem& reference_;
  StoredDiagram& diagram_;
  const LocalSteps& steps_;
  bool ticking_;
  const Guard& guard_;
  std::map<std::tuple<Ref, bool, Pending>, Ref> kept_;
};

class DiagramProof {
 public:
  DiagramProof(const verify::Plan& plan, const Part& part, Reader& reader, const Guard& guard, Sightings& sightings)
      : part_(part),
        guard_(guard),
        sightings_(sightings),
        machine_(*plan.program, part.instance, plan.parameters.on(part.instance)),
        reference_(machine_, part.with_clock ? system::with_clock(plan.environment) : plan.environment),
        diagram_(past_heading(reader), reference_.size(), reference_.size() + reference_.channels().size(), guard),
        steps_(reference_, diagram_) {}

  std::size_t check() && try {
    const std::size_t size = diagram_.nodes.size();
    check_starts();
    demand(steps_.close(guard_), "it lists a value that no step makes");
    check_steps(size);
    Stillness final(reference_, diagram_, steps_, false, guard_);
    std::ranges::transform(diagram_.layers, std::back_inserter(finals_), [&](Ref layer) { return final.among(layer); });
    check_ticks();
    const bool whole = check_cutoffs();
    for (const ClaimCase& claim_case : claim_cases(machine_, part_.claims)) {
      const bool of_finals = lang::traits_of(claim_case.claim->kind).demand == lang::Demand::final_states;
      verify::Exercise& best = sightings_.exercise[claim_case.claim];
      best = std::max(best, verify::exercise_of(claim_case.what, !of_finals || finals_[0] != StoredDiagram::nothing));
      if (const char* why = whole ? check(claim_case) : "a cutoff has too many cases for the checker") {
        sightings_.unproved[claim_case.claim] = why;
      }
    }
    return size;
  } catch (const eval::Failure& failure) {
    reject("there is a run-time error: " + failure.message);
  }

 private:
  Reader& past_heading(Reader& reader) const {
    demand(reader.take("part") == part_.heading(), "the evidence is missing");
    return reader;
  }

  [[noreturn]] void reject(const std::string& why) const {
    throw Rejected(fmt::format("on {}: {}", part_.heading(), why));
  }
  void demand(bool met, const std::string& why) const {
    if (!met) {
      reject(why);
    }
  }

  void check_starts() {
    for (const std::vector<bool>& initiators : part_.initiator_sets) {
      for (const system::Start& start : reference_.starts(initiators)) {
        guard_(0);
        if (const eval::Failure* failure = start.failure()) {
          throw eval::Failure(*failure);
        }
        const auto entries = steps_.enter(start.state);
        Ref at = entries ? diagram_.layers[0] : StoredDiagram::nothing;
        for (const Entry entry : entries.value_or(std::vector<Entry>())) {
          at = diagram_.child(at, entry);
        }
        demand(at == StoredDiagram::end, "an initial state is missing");
      }
    }
  }

  // Whether each step of the kind leads from a state of `from` to one of `to`. Below its levels, that is inclusion.
  bool leads(const LocalSteps::Kind& kind, Ref from, Ref to) {
    const StoredDiagram::Node& node = diagram_.nodes[from];
    const auto table = kind.lower_bound(node.level);
    if (from == StoredDiagram::nothing || (table == kind.end() && (from == to || to == StoredDiagram::nothing))) {
      return from == to || from == StoredDiagram::nothing;
    }
    if (!(table == kind.end() ? included_ : followed_).insert((std::uint64_t{from} << 32U) | to).second) {
      return true;  // or the proof would have ended there
    }
    return std::ranges::all_of(node.arcs, [&](const auto& arc) {
      const auto arrives = [&](Entry entry) { return leads(kind, arc.second, diagram_.child(to, entry)); };
      if (table == kind.end() || table->first != node.level) {
        return arrives(arc.first);
      }
      const auto targets = table->second.find(arc.first);
      return targets == table->second.end() || std::ranges::all_of(targets->second, arrives);
    });
  }

  // A step leaves the levels above its top as they are, so a set is closed under it if each node at its top is.
  void check_steps(std::size_t size) {
    std::vector<std::vector<Ref>> by_level(diagram_.levels.size());
    for (Ref node = StoredDiagram::end + 1; node < size; ++node) {
      by_level[diagram_.nodes[node].level].push_back(node);
    }
    for (const auto& [key, kind] : steps_.kinds) {
      followed_ = {};
      for (const Ref node : by_level[kind.begin()->first]) {
        guard_(0);
        if (!leads(kind, node, node)) {
          reject(fmt::format("below node {} of the diagram, a step fails or leads to a state that is missing", node));
        }
      }
    }
  }

  void check_ticks() {
    demand(part_.with_clock || diagram_.layers.size() == 1, "it has layers, but no clock");
    Stillness ticking(reference_, diagram_, steps_, true, guard_);
    followed_ = {};
    for (std::size_t at = 0; part_.with_clock && at < diagram_.layers.size(); ++at) {
      const Ref next = at + 1 < diagram_.layers.size() ? diagram_.layers[at + 1] : StoredDiagram::nothing;
      demand(leads(steps_.tick, ticking.among(diagram_.layers[at]), next),
             fmt::format("a tick leads from layer {} to a state that the next one lacks", at));
    }
  }

  // Tests the condition on one state for each combination of what it can see of the levels.
  bool is_everywhere(const eval::Condition& condition, bool truth, Ref root) {
    struct Link {
      Entry entry;
      std::uint32_t rest;
    };
    std::vector<Link> links{{}};  // each begins the lower part of a state
    std::map<std::tuple<std::uint32_t, std::uint64_t, std::uint32_t>, std::uint32_t> known;
    std::map<std::pair<std::uint32_t, Entry>, std::uint64_t> seen;
    std::unordered_map<Ref, std::set<std::uint32_t>> below{{StoredDiagram::end, {0}}};
    const auto sight = [&](std::uint32_t level, Entry entry) {
      const auto [place, fresh] = seen.try_emplace({level, entry}, eval::reads_channels(condition) ? entry : 0);
      if (const auto& node = steps_.values[level][entry].node; fresh && node) {
        place->second = eval::observe(machine_, condition, diagram_.levels[level].field, node->local).bits();
      }
      return place->second;
    };
    const auto combine = [&](const auto& self, Ref node) -> const std::set<std::uint32_t>& {
      const auto [place, fresh] = below.try_emplace(node);
      std::set<std::uint32_t>& own = place->second;
      const std::uint32_t level = diagram_.nodes[node].level;
      for (const auto& [entry, child] :
           std::span(diagram_.nodes[node].arcs).first(fresh ? diagram_.nodes[node].arcs.size() : 0)) {
        guard_(0);
        for (const std::uint64_t look = sight(level, entry); const std::uint32_t rest : self(self, child)) {
          const auto [link, added] = known.try_emplace({level, look, rest}, links.size());
          links.insert(links.end(), added ? 1 : 0, {entry, rest});
          own.insert(link->second);
        }
        if (links.size() > most_combinations) {
          throw TooManyCombinations{};
        }
      }
      return own;
    };
    return std::ranges::all_of(combine(combine, root), [&](std::uint32_t link) {
      guard_(0);
      system::State state{std::vector<system::NodeState>(reference_.size()),
                          std::vector<system::Queue>(reference_.channels().size())};
      for (std::uint32_t level = 0; link != 0; link = links[link].rest, ++level) {
        if (const LocalSteps::Value& value = steps_.values[level][links[link].entry]; value.node) {
          state.nodes[diagram_.levels[level].field] = *value.node;
        } else {
          state.channels[steps_.channel_at(level)] = *value.queue;
        }
      }
      const eval::Snapshot now = reference_.snapshot(state);
      std::vector<lang::PointId> premises;
      const bool found = eval::test(machine_, condition, {.now = &now, .premises = &premises});
      sightings_.premises.add(premises);
      return found == truth;
    });
  }

  // They must cut nothing off. Returns false if that is too hard to tell.
  bool check_cutoffs() try {
    const std::vector<lang::Cutoff>& cutoffs = machine_.program().cutoffs;
    for (std::uint32_t index = 0; index < cutoffs.size(); ++index) {
      for (const Ref layer :
           cutoffs[index].kind == lang::Cutoff::Kind::initially ? std::vector<Ref>() : diagram_.layers) {
        const bool keeps = cutoffs[index].kind == lang::Cutoff::Kind::constraint;
        demand(is_everywhere(eval::cutoff_condition(machine_, index), keeps, layer), "a cutoff cuts a run off");
      }
    }
    return true;
  } catch (const TooManyCombinations&) {
    return false;
  }

  // A cycle of states is a closed walk at each level. So a kind of step lies on none if, at one of its levels, it has
  // no edge within a strongly connected component. Taking such kinds away may show that of more.
  bool has_no_cycle() {
    std::vector<const LocalSteps::Kind*> left;
    left.reserve(steps_.kinds.size());
    for (const auto& [key, kind] : steps_.kinds) {
      left.push_back(&kind);
    }
    const auto each_edge = [](const LocalSteps::Table& table, const auto& visit) {
      for (const auto& [from, targets] : table) {
        for (const Entry to : targets) {
          to == StoredDiagram::unlisted ? void() : void(visit(from, to));
        }
      }
    };
    for (std::size_t dropped = 1; dropped > 0 && !left.empty();) {
      guard_(0);
      std::map<std::uint32_t, boost::adjacency_list<>> graphs;
      for (const LocalSteps::Kind* kind : left) {
        for (const auto& [level, table] : *kind) {
          each_edge(table, [&graph = graphs[level]](Entry from, Entry to) { boost::add_edge(from, to, graph); });
        }
      }
      std::map<std::uint32_t, std::vector<std::size_t>> components;
      for (const auto& [level, graph] : graphs) {
        components[level].resize(boost::num_vertices(graph));
        boost::strong_components(graph, components[level].data());
      }
      dropped = std::erase_if(left, [&](const LocalSteps::Kind* kind) {
        return std::ranges::any_of(*kind, [&](const auto& at_level) {
          bool inside = false;
          const std::vector<std::size_t>& component = components[at_level.first];
          each_edge(at_level.second, [&](Entry from, Entry to) { inside |= component[from] == component[to]; });
          return !inside;
        });
      });
    }
    return left.empty();
  }

  // Returns why the claim case stays unproved, if it does.
  const char* check(const ClaimCase& claim_case) try {
    const lang::Claim& claim = *claim_case.claim;
    if (claim.kind == ClaimKind::time_bound) {
      const auto ends = [](Ref final) { return final != StoredDiagram::nothing; };
      const std::int64_t least = std::ranges::find_if(finals_, ends) - finals_.begin();
      demand(keeps(claim.relation, least, claim_case.what.limit) &&
                 keeps(claim.relation, std::ssize(finals_) - 1, claim_case.what.limit),
             fmt::format("the layers do not keep to the limit of {}", claim_case.name()));
    }
    if (claim.kind == ClaimKind::time_bound || claim.kind == ClaimKind::terminates) {
      return has_no_cycle() ? nullptr : "the checker cannot see from each node's steps that all runs end";
    }
    const Ref states = claim.kind == ClaimKind::invariant ? diagram_.layers[0] : finals_[0];
    demand(is_everywhere(claim_case.what.condition.value(), true, states), claim_case.name() + " is false");
    return nullptr;
  } catch (const TooManyCombinations&) {
    return "its condition has too many cases for the checker; state it with 'for', as many smaller ones";
  }

  const Part& part_;
  const Guard& guard_;
  Sightings& sightings_;
  eval::Machine machine_;
  system::ReferenceSystem reference_;
  StoredDiagram diagram_;
  LocalSteps steps_;
  std::vector<Ref> finals_;                     // of each layer
  std::unordered_set<std::uint64_t> followed_;  // pairs of nodes, by the kind in hand
  std::unordered_set<std::uint64_t> included_;
};

}  // namespace

std::size_t check_diagram(const verify::Plan& plan, const Part& part, Reader& reader, const Guard& guard,
                          Sightings& sightings) {
  return DiagramProof(plan, part, reader, guard, sightings).check();
}

}  // namespace riffle::certificate
