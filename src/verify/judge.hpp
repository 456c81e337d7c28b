// One search, from the choice of its reductions to a ruling on each claim.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "verify/liveness.hpp"
#include "verify/lookout.hpp"
#include "verify/sweep.hpp"
#include "verify/vacuity.hpp"

namespace riffle::verify {

struct Terms {
  bool reduce = false;           // by partial order, if that is sound and pays
  bool reduce_at_once = false;   // it has paid on like instances
  bool counterexamples = false;  // only of one instance, in a pass that is not sliced
  bool witnesses = false;
  bool keep_states = false;  // or a large search may give no traces
  bool keep_going = false;
  std::uint64_t most_states = std::numeric_limits<std::uint64_t>::max();
  Progress* progress = nullptr;
};

// The search passed Terms::most_states.
struct Outgrown {};

// What a search, or many, saw apart from the verdicts.
struct Survey {
  std::uint64_t states = 0;
  std::uint64_t transitions = 0;
  bool cut = false;
  bool reduced = false;         // by partial order
  std::set<std::string> notes;  // on reductions
  std::set<std::uint32_t> unread;
  std::vector<bool> reached;                   // for each point of the program
  std::map<std::uint32_t, Exercise> exercise;  // by claim

  [[nodiscard]] Exercise exercise_of(std::uint32_t claim) const {
    return exercise.contains(claim) ? exercise.at(claim) : Exercise::no_case;
  }
  void note(std::uint32_t claim, Exercise seen) { exercise[claim] = std::max(exercise[claim], seen); }

  void merge(const Survey& other);
};

struct Ruling {
  struct OnClaim {
    bool violated = false;
    std::map<Row, Span> table;
    std::optional<Trace> trace;
    std::string doubt;  // see Finding
  };

  std::vector<OnClaim> claims;         // parallel to Pass::claims. One with no violation or doubt holds, unless:
  bool failed = false;                 // there is a run-time error,
  std::optional<std::string> stopped;  // or a limit was met
  std::optional<Trace> failure;
  Survey survey;
};

class Judge {
 public:
  Judge(const Pass& pass, const eval::Instance& instance, search::Team& team, const search::Limits& limits)
      : space_(pass, instance, team, limits) {}

  // Searches from the starts of all these initiator sets at once. Throws Outgrown.
  Ruling rule(std::span<const std::vector<bool>> initiator_sets, const Terms& terms);

 private:
  enum class Ending : std::uint8_t { finished, decided, worth_reducing, forgot_too_soon };

  bool prepare(std::span<const std::vector<bool>> initiator_sets, const Terms& terms, Ruling& ruling);

  void require_initial_states();
  bool reduction_pays(std::size_t depth);
  [[nodiscard]] bool violated(const Lookouts& lookouts, std::uint32_t claim) const;
  [[nodiscard]] bool nothing_left(const Lookouts& lookouts) const;
  void give_up_if_hopeless(const Lookouts& lookouts) const;
  Ending search(Lookouts& lookouts, const Terms& terms, bool try_reducing);
  void look_for_bad_prefixes(std::size_t depth);
  void gather(Lookouts& lookouts, std::size_t depth);
  void conclude_unfinished(Findings& findings, Ruling& ruling);
  void qualify(Findings& findings, const Lookouts& lookouts);
  bool analyse(Findings& findings, bool reduced);
  void pronounce(const Findings& findings, const Terms& terms, Ruling& ruling);
  Trace trace(std::uint32_t claim, const std::function<void(Walker&)>& show, const Ruling& ruling);

  Space space_;
  std::span<const std::vector<bool>> initiator_sets_;
  std::optional<Prospects> prospects_;
  std::shared_ptr<const Translation> translation_;
  std::set<std::size_t> broken_;  // the ltl obligations that a finite run has violated while the search went on
  std::size_t level_ = 0;         // the last that the lookouts have gathered
  std::set<std::uint32_t> open_;  // the claims that they had not found violated before it
};

}  // namespace riffle::verify
