#include "verify/reduce/normal_forms.hpp"

#include <bit>

namespace riffle::verify {

using search::Word;
using search::word_bits;

NormalForms::NormalForms(system::Fields& fields, const SymmetryGroup& group, Confluence* confluence,
                         system::Coverage& coverage)
    : fields_(fields),
      nodes_(fields.reference().size()),
      renames_(!group.is_trivial()),
      representatives_(fields, group),
      state_(fields.size()) {
  if (confluence != nullptr) {
    deliveries_.emplace(fields, *confluence, coverage);
  }
}

// Goes by the bits that are set, with no branch on what they belong to.
void NormalForms::unpack(search::Packed state) {
  const system::FieldId budgets = fields_.of_budgets();
  state_.clear_channels();
  std::uint32_t* values = state_.values.data();
  std::fill_n(values, nodes_, 0);
  values[budgets] = 0;
  std::size_t count = 0;
  for (std::size_t word = 0; word < state.layout->words(); ++word) {
    for (Word left = state.words[word]; left != 0; left &= left - 1) {
      const auto [field, bit] = state.layout->meaning((word * word_bits) + std::countr_zero(left));
      state_.listed[count] = field;
      count +=
          static_cast<std::size_t>(values[field] == 0) & static_cast<std::size_t>(field - nodes_ < budgets - nodes_);
      values[field] |= bit;
    }
  }
  state_.count = count;
}

std::uint64_t NormalForms::digest(search::Packed state) {
  unpack(state);
  return representatives_.digest(state_);
}

bool NormalForms::normalise(std::vector<NodeSteps::Message>* log) {
  const bool delivered = deliveries_ && deliveries_->take(state_, log);
  return (renames_ && representatives_.rename(state_)) || delivered;
}

void NormalForms::rewrite(const Word* source, Word* target, search::Layout& layout) {
  if (source != nullptr && std::equal(source, source + layout.words(), target)) {
    return;
  }
  unpack({&layout, target});
  for (std::uint32_t field = 0; deliveries_ && source == nullptr && field < fields_.size(); ++field) {
    deliveries_->touch(field);
  }
  for (std::size_t word = 0; deliveries_ && source != nullptr && word < layout.words(); ++word) {
    for (Word left = source[word] ^ target[word]; left != 0; left &= left - 1) {
      deliveries_->touch(layout.meaning((word * word_bits) + std::countr_zero(left)).field);
    }
  }
  if (!normalise(nullptr)) {
    return;
  }
  std::fill_n(target, layout.words(), 0);
  for (std::uint32_t field = 0; field < nodes_; ++field) {
    layout.flip(target, field, state_.values[field]);
  }
  for (const system::FieldId field : state_.channels()) {
    layout.flip(target, field, state_.values[field]);
  }
  layout.flip(target, fields_.of_budgets(), state_.values[fields_.of_budgets()]);
}

Rewriting NormalForms::of(const system::State* source, const system::State& target) {
  const system::Values before = source != nullptr ? fields_.encode(*source) : system::Values();
  state_.values = fields_.encode(target);
  state_.count = 0;
  for (std::uint32_t field = 0; field < fields_.of_budgets(); ++field) {
    if (field >= nodes_ && state_.values[field] != 0) {
      state_.listed[state_.count++] = field;
    }
    if (deliveries_ && (source == nullptr || before[field] != state_.values[field])) {
      deliveries_->touch(field);
    }
  }
  if (source != nullptr && *source == target) {
    return {target, {}, eval::identity(nodes_)};
  }
  Rewriting rewriting;
  normalise(&rewriting.deliveries);
  rewriting.state = fields_.decode(state_.values);
  rewriting.renaming = representatives_.renaming();
  return rewriting;
}

}  // namespace riffle::verify
