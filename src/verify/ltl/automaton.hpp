// The runs that satisfy an LTL formula, as a generalised Büchi automaton with its acceptance on transitions. The
// tableau is Couvreur's ("On-the-fly verification of linear temporal logic", 1999).
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "search/limits.hpp"
#include "verify/ltl/normal_form.hpp"

namespace riffle::verify {

// A bit for each eventuality that a transition puts off. A run is accepted if it puts off none for ever.
using Promises = std::uint64_t;
inline constexpr Promises all_promises = ~Promises{0};

struct Transition {
  std::vector<TermId> guard;  // propositions that must all hold
  std::uint32_t target = 0;
  Promises promises = 0;
};

// State 0 is the initial one. The numbering depends on nothing but the formula.
class Automaton {
 public:
  static constexpr std::size_t most_states = 1000;
  static constexpr std::size_t most_choices = 1000;  // transitions from one state
  static constexpr std::size_t most_transitions = 50'000;
  static constexpr std::size_t most_eventualities = 64;

  // `always eventually` of a proposition needs no choice: its promise is made on every transition, and is kept at once
  // by a letter that has the proposition. So k of them together cost one transition and not 2^k.
  struct Recurrence {
    Promises promise = 0;
    TermId proposition = 0;
  };

  // Nothing if it would pass one of those limits. The normal form must outlive it.
  static std::optional<Automaton> of(const NormalForm& terms, TermId formula, const search::Limits& limits);

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(transitions_.size()); }
  [[nodiscard]] const std::vector<Transition>& operator[](std::uint32_t state) const { return transitions_[state]; }

  [[nodiscard]] bool allows(const Transition& transition, Letter letter) const {
    return terms_->all_hold(transition.guard, letter);
  }
  [[nodiscard]] const std::vector<Recurrence>& recurrences() const { return recurrences_; }
  [[nodiscard]] bool reads_step(const Transition& transition) const;
  [[nodiscard]] Promises put_off(const Transition& transition, Letter letter) const;

  // The strongly connected components that an accepted run may stay in.
  [[nodiscard]] std::vector<std::vector<std::uint32_t>> accepting_components(const search::Limits& limits) const;
  // For each state, whether this letter, repeated for ever, is accepted from it.
  [[nodiscard]] std::vector<bool> accepts_for_ever(Letter letter, const search::Limits& limits) const;

 private:
  class Tableau;

  explicit Automaton(const NormalForm& terms) : terms_(&terms) {}
  void for_each_component(const search::Limits& limits, const auto& promises_of, const auto& report) const;

  const NormalForm* terms_;
  std::vector<std::vector<Transition>> transitions_;
  std::vector<Recurrence> recurrences_;
};

}  // namespace riffle::verify
