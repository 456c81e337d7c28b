// Decides claims on a Space that has been explored. The rules are those of docs/specs.md.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "verify/engine/findings.hpp"
#include "verify/ltl/translation.hpp"
#include "verify/symbolic/walk.hpp"

namespace riffle::verify::symbolic {

struct Finding : FindingOf<Walk> {
  Set where;  // the states that settle a claim about single states or steps
};

// Its members throw NoSymbolicForm.
class Analysis {
 public:
  Analysis(Space& space, std::span<const ClaimCase> claim_cases)
      : space_(space), graph_(space.graph), claim_cases_(claim_cases), findings_(claim_cases.size()) {}

  // analysis.cpp
  InstanceResult run(const std::shared_ptr<const Translation>& translation, const SearchOptions& options);

 private:
  void conclude(const Translation* translation, const SearchOptions& options, InstanceResult& result);
  void settle_error(InstanceResult& result, const SearchOptions& options);
  void require_time_to_pass();
  [[nodiscard]] SearchStats stats() const;

  // safety.cpp
  Set where(const eval::Condition& condition, bool truth = true, std::optional<Set> among = {});
  Set can(const eval::Formula& goal);
  Set breaking_steps(const eval::Condition& condition);
  void shorten_future(Walk& walk, const Set& goal);
  Finding of_states(const ClaimCase& claim_case);
  Finding of_recovery(const ClaimCase& claim_case);

  // bounds.cpp
  struct Cycles {
    ProductArcs arcs;
    std::vector<Requirement> requirements;
    Positions core;
  };
  const std::vector<bool>& recurrent();
  Cycles cycles(const Set& within, const EventTest& kept, const EventTest& needed);
  Finding of_termination();
  Finding of_bound(const ClaimCase& claim_case);

  Space& space_;
  const Graph& graph_;
  std::span<const ClaimCase> claim_cases_;
  std::vector<Finding> findings_;

  struct Outlook {
    eval::Formula goal;
    Set states;
  };
  std::vector<Outlook> outlooks_;
  std::optional<std::vector<bool>> recurrent_;
};

// Of all `ltl` claim cases. Findings get their ranks only if they are to be `ranked`.
void conclude_liveness(Space& space, const Translation& translation, const std::vector<bool>& recurrent,
                       const std::function<Set(const eval::Condition&)>& where, bool ranked,
                       std::vector<Finding>& findings);

}  // namespace riffle::verify::symbolic
