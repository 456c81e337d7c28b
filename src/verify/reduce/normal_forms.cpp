#include "verify/reduce/normal_forms.hpp"

#include <bit>

namespace riffle::verify {

using search::Word;
using search::word_bits;

NormalForms::NormalForms(system::Fields& fields, const SymmetryGroup& group, Confluence* confluence,
                         system::Coverage& coverage)
    : fields_(fields), renames_(!group.is_trivial()), representatives_(fields, group), state_(fields) {
  if (confluence != nullptr) {
    deliveries_.emplace(fields, *confluence, coverage);
  }
}

// Makes it the base.
void NormalForms::unpack(search::Packed state) {
  state_.clear();
  for (std::size_t word = 0; word < state.layout->words(); ++word) {
    for (Word left = state.words[word]; left != 0; left &= left - 1) {
      state_.add_to_base(state.layout->meaning((word * word_bits) + std::countr_zero(left)));
    }
  }
  if (renames_) {
    representatives_.set_base(state_);
  }
}

std::uint64_t NormalForms::digest(search::Packed state) {
  unpack(state);
  return representatives_.digest(state_);
}

void NormalForms::drop_twins_steps(search::Packed state, std::span<system::Label> labels,
                                   const system::RuleSystem& rules) {
  unpack(state);
  const std::span<const eval::NodeId> firsts = representatives_.first_twins(state_);
  if (firsts.empty()) {
    return;
  }
  // Each step has one owner: the node that takes it or, if that has no such twin, the sender of its message.
  has_twin_.assign(firsts.size(), false);
  for (eval::NodeId node = 0; node < firsts.size(); ++node) {
    if (firsts[node] != node) {
      has_twin_[node] = has_twin_[firsts[node]] = true;
    }
  }
  for (system::Label& label : labels) {
    const system::Action& action = rules.action_of(label);
    eval::NodeId owner = action.node;
    if (action.channel != system::no_channel) {
      const auto& [from, to, order] = rules.reference().channels()[action.channel];
      owner = has_twin_[to] ? to : from;
    }
    label = owner == eval::nobody || firsts[owner] == owner ? label : 0;
  }
}

// Returns whether it changed anything.
bool NormalForms::normalise(bool is_initial, std::vector<NodeSteps::Message>* log) {
  const bool delivered =
      deliveries_ && deliveries_->take(state_, is_initial ? state_.present() : state_.changed(), log);
  return (renames_ && representatives_.rename(state_)) || delivered;
}

void NormalForms::rewrite(const Word* source, std::span<Word* const> targets, search::Layout& layout) {
  const Word* base = source != nullptr ? source : targets[0];
  unpack({&layout, base});
  for (Word* target : targets) {
    state_.undo();
    for (std::size_t word = 0; word < layout.words(); ++word) {
      for (Word left = base[word] ^ target[word]; left != 0; left &= left - 1) {
        const auto [field, bit] = layout.meaning((word * word_bits) + std::countr_zero(left));
        state_.set(field, state_[field] ^ bit);
      }
    }
    if ((source == nullptr || !state_.changed().empty()) && normalise(source == nullptr, nullptr)) {
      std::copy_n(base, base == target ? 0 : layout.words(), target);
      for (const system::FieldId field : state_.changed()) {
        layout.flip(target, field, state_[field] ^ state_.base(field));
      }
    }
  }
}

Rewriting NormalForms::of(const system::State* source, const system::State& target) {
  if (source != nullptr && *source == target) {
    return {target, {}, eval::identity(fields_.reference().size())};
  }
  state_.clear();
  for (std::uint32_t field = 0; const std::uint32_t value : fields_.encode(source != nullptr ? *source : target)) {
    if (value != 0) {
      state_.add_to_base({field, value});
    }
    ++field;
  }
  representatives_.set_base(state_);
  for (std::uint32_t field = 0; const std::uint32_t value : fields_.encode(target)) {
    if (value != state_[field]) {
      state_.set(field, value);
    }
    ++field;
  }
  Rewriting rewriting;
  normalise(source == nullptr, &rewriting.deliveries);
  rewriting.state = fields_.decode(state_);
  rewriting.renaming = representatives_.renaming();
  return rewriting;
}

}  // namespace riffle::verify
