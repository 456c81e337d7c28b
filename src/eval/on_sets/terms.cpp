#include "eval/on_sets/terms.hpp"

#include <algorithm>

#include "lang/analysis/reach.hpp"
#include "lang/op_traits.hpp"

namespace riffle::eval {

using lang::Op;
using lang::Term;

SetEvaluator::Terms::Reads SetEvaluator::Terms::reads(const Term& term) {
  const auto [place, fresh] = known_reads.try_emplace(&term, Reads::nothing);
  if (fresh) {
    lang::for_reached(code, term, [&, &found = place->second](const Term& part, bool elsewhere) {
      const bool premise = lang::is_value(part.op) && part.point != lang::unset;
      if (premise || lang::is_state_read(part)) {
        found = std::max(found, lang::is_local_read(part) && !elsewhere ? Reads::own_node : Reads::anything);
      }
    });
  }
  return place->second;
}

const SetEvaluator::Terms::Shell& SetEvaluator::Terms::shell(const Term& term, std::uint32_t frame_size) {
  if (const auto known = shells.find(&term); known != shells.end()) return known->second;
  Shell made{term};
  for (std::size_t i = 0; i < term.args.size(); ++i) {
    if (reads(term[i]) != Reads::nothing) {
      made.term.args[i] = {.op = Op::slot,
                           .type = term[i].type,
                           .where = term[i].where,
                           .slot = frame_size + static_cast<std::uint32_t>(made.operands.size())};
      made.operands.push_back(&term[i]);
    }
  }
  for (const std::uint32_t slot : lang::free_slots(made.term)) {
    if (slot < frame_size) made.slots.push_back(slot);
  }
  return shells.emplace(&term, std::move(made)).first->second;
}

std::optional<Value> Probe::run(const Term& term, std::span<const Value> frame, const Setting& setting) try {
  stack_.resize(base_);
  fuel_ = step_fuel;
  guessed_.reset();
  at_ = {};
  look_at(setting.situation, setting.predicate);
  set_home(setting.home, setting.home == nobody ? nullptr : setting.local.items().data());
  become(setting.self);
  at_.local = setting.self == setting.home ? home_local_ : nullptr;
  std::ranges::copy(frame, open_frame(static_cast<std::uint32_t>(frame.size())).begin());
  return eval(term);
} catch (const Failure&) {
  return {};
}

}  // namespace riffle::eval
