// Enters what the searches of a sweep find in its ledger, with a confirmed run for each violation and witness.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "verify/ledger.hpp"
#include "verify/pieces.hpp"
#include "verify/tally.hpp"

namespace riffle::verify {

// A piece on its way through a window.
struct Lot : Piece {
  std::vector<std::uint64_t> kept;               // by `only where`: the positions of the sets that it left in the group
  std::optional<Account::Halt> halt;             // of `only where`
  std::vector<std::optional<std::size_t>> jobs;  // for each pass; none if it has a precedent

  [[nodiscard]] eval::Instance instance(std::size_t set) const {
    eval::Instance result = group.instance;
    result.initiators = group.initiator_sets[set];
    return result;
  }
  [[nodiscard]] Place place(const Pass& pass, std::size_t set) const {
    const std::uint64_t at = kept.empty() ? begin + (set * group.weight) : kept[set];
    return {group_begin, pass.with_clock, at, at + group.weight};
  }
};

class Clerk {
 public:
  Clerk(const Plan& plan, const Options& options, Ledger& ledger, search::Team& team, const search::Limits& limits);
  bool is_open(const Pass& pass);
  std::vector<std::uint32_t> open_claims();
  void halt_all(const Account::Halt& halt);
  void enter_set_aside(const Lot& lot);
  void follow_precedent(const Pass& pass, const Lot& lot);
  void enter(const Pass& pass, const Lot& lot, const Tally& tally);

  // For the pieces that an earlier attempt entered.
  void recall_if_worst(const Piece& piece);

  // Returns false if a limit was in the way. The verdicts need no witness.
  bool find_witnesses();

 private:
  Account& account_of(std::uint32_t claim);
  bool is_open(std::uint32_t claim) { return verify::is_open(plan_, options_, claim, account_of(claim)); }

  [[nodiscard]] instance::Group without_set_aside(const Piece& piece) const;
  void enter_failure(const Pass& pass, const Lot& lot, const Tally& tally);
  void enter_claim(const Pass& pass, const Lot& lot, std::uint32_t claim, const Tally::OnClaim& found);

  // A violation is never reported without a run that the plain interpreter has confirmed.
  void convict(Account& account, std::uint32_t claim, const Pass& pass, const Lot& lot, std::size_t set,
               std::optional<Trace> trace);

  const Plan& plan_;
  const Options& options_;
  Ledger& ledger_;
  search::Team& team_;
  const search::Limits& limits_;
  std::map<std::uint32_t, instance::Group> worst_;  // where to look for each claim's witness
};

}  // namespace riffle::verify
