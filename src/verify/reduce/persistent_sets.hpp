// Partial-order reduction: in each state, a few nodes whose steps are enough to take. docs/reductions.md has the
// argument. One thread owns each PersistentSets.
#pragma once

#include <span>
#include <vector>

#include "search/layout.hpp"
#include "system/rule_system.hpp"
#include "verify/reduce/local_automata.hpp"

namespace riffle::verify {

class PersistentSets {
 public:
  PersistentSets(system::RuleSystem& rule_system, const LocalAutomata& local_automata);

  // Sets to 0 the labels of the steps that need not be taken.
  void choose(search::Packed state, std::span<system::Label> labels);

 private:
  using Ports = LocalAutomata::Ports;

  // A node in the state at hand.
  struct Place {
    std::uint32_t local = 0;  // in its local automaton
    Ports waiting = 0;        // the ports with a message
    Ports sensitive = 0;      // those on which a new message might give it a new step
    unsigned steps = 0;
    bool eligible = false;
  };

  // What may happen to a node while the chosen ones stand still.
  struct Outlook {
    Ports arriving = 0;
    Ports sent = 0;
    bool chosen = false;
  };

  // What a node may send from one local state, given the ports that may have messages.
  struct Reply {
    Ports given = 0;
    Ports sends = 0;
  };

  void read_place(eval::NodeId node, search::Packed state);
  Ports may_send(eval::NodeId node, std::uint32_t local, Ports given);
  bool spread();
  bool narrow();

  system::RuleSystem* rule_system_;
  const LocalAutomata* local_automata_;
  std::vector<std::vector<std::uint32_t>> locals_;        // by node and number of its field; plus one
  std::vector<std::vector<std::vector<Reply>>> replies_;  // by node and local state

  std::vector<Place> places_;
  std::vector<Outlook> outlooks_;
  std::vector<Outlook> saved_;
  std::vector<eval::NodeId> stirred_;
  unsigned chosen_ = 0;

  std::vector<std::uint32_t> frontier_;
  std::vector<std::uint32_t> visited_;  // by the search with this stamp
  std::uint32_t stamp_ = 0;
};

}  // namespace riffle::verify
