// Families of instances, streamed smallest first.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "eval/instance.hpp"
#include "instance/set_ranges.hpp"
#include "instance/stream.hpp"
#include "lang/program.hpp"

namespace riffle::instance {

// Instances that differ only in their initiators.
struct Group {
  eval::Instance instance;                        // with the first of the initiator sets
  std::vector<std::vector<bool>> initiator_sets;  // at most 1,024, fewest initiators first
  std::uint64_t weight = 1;                       // how many of the family's instances each one stands for
  std::uint64_t shape = 0;  // equal for groups that differ only in `instance.ids`; never decreases along the stream

  std::optional<SetRange> range;  // if set, the group has these initiator sets, and lists only the first

  [[nodiscard]] std::uint64_t size() const { return weight * (range ? range->size() : initiator_sets.size()); }

  // The same with other initiator sets.
  [[nodiscard]] Group with(std::vector<std::vector<bool>> sets) const {
    Group other{instance, std::move(sets), weight, shape};
    other.instance.initiators = other.initiator_sets.front();
    return other;
  }
  [[nodiscard]] Group with(const SetRange& sets) const {
    Group other = with(std::vector<std::vector<bool>>(1, sets.sets()().value()));
    other.range = sets;
    return other;
  }
};

// One choice of values for the parameters that a family ranges over.
struct Variant {
  std::vector<std::string> assignments;    // as in eval::Instance
  std::optional<eval::NodeId> fixed_size;  // as in Request, which it replaces
};

// What a check asks for. Relative paths in a setting start at its file, or at the working folder if it has none.
struct Request {
  std::optional<lang::Setting> topology;
  std::optional<lang::Setting> initiators;  // default: any if the program reads them, else all
  std::optional<lang::Setting> ids;         // default: any if the program reads them on a topology, else index
  std::optional<lang::Setting> scenario;
  std::optional<lang::Setting> agents;  // these two go with a MovingAI scenario
  std::optional<lang::Setting> plan;
  std::optional<lang::Setting> routes;
  std::optional<eval::NodeId> fixed_size;  // if the model counts all its roles
  bool reduce = true;                      // if not, `weight` is always 1
  lang::Location where;                    // of the check
  std::vector<Variant> variants;

  // What the searches allow, beyond what the program shows. A large family then has fewer groups.
  bool ids_unseen = false;        // one order of ids can stand for all
  bool all_sets_at_once = false;  // see Group::range
};

struct Family {
  std::uint64_t size = 0;   // the sum of weight x initiator sets; never 0
  std::string description;  // such as "trees(2..5), any initiators, any ids"
  bool named = false;       // one scenario from a file
  Stream<Group> next;
  std::vector<std::shared_ptr<const lang::Source>> sources;  // the files that it comes from
  bool ids_folded = false;  // by Request::ids_unseen, which changes the order of its instances
};

// Covers every case that the program could tell apart. If it sees an order (InstanceDependence::order), each instance
// has its nodes numbered in the order of their ids. Throws lang::Error. Both this and Family::next call `poll`.
Family open_family(const lang::Program& program, const Request& request, const Poll& poll = [] {});

// One line, such as "edges(0-1, 1-2), initiators 0, ids 2,0,1". For a topology, the values work as options.
std::string describe(const eval::Instance& instance);

}  // namespace riffle::instance
