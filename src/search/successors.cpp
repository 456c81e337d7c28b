#include "search/successors.hpp"

#include <bit>
#include <numeric>
#include <utility>

namespace riffle::search {
namespace {

using system::Rule;

// The three words that end an entry: the rule and these flags, the label, and the next rule.
constexpr Word finishes = Word{1} << 32U;
constexpr Word continues = Word{1} << 33U;
constexpr Word has_sibling = Word{1} << 34U;  // the following entry is another effect for the same key
constexpr std::size_t entry_words(std::size_t width) { return (2 * width) + 3; }

// Sparse, because a key that is not in its first slot costs a mispredicted branch.
constexpr std::size_t slots_for_each_key = 8;
constexpr std::size_t first_slots = 1024;
constexpr std::size_t most_entry_words = std::size_t{1} << 22U;

Word hash(const Word* state, const Word* mask, std::uint32_t rule, auto width) {
  Word sum = rule * 0xd6e8feb86659fd93U;
  Word factor = 0x9e3779b97f4a7c15U;
  for (std::size_t i = 0; i < width; ++i, factor *= 0xda942042e4dd58b5U) {
    sum += (state[i] & mask[i]) * factor;
  }
  return sum;
}

struct Input {
  const Word* state;
  Word label_and_source;
  Rule rule;
};

}  // namespace

Successors::Successors(system::Rules& rules, BitOwners& owners, std::size_t words)
    : rules_(&rules),
      layout_(rules.signature(), owners, words),
      entries_(entry_words(words)),
      slots_(first_slots),
      shift_(word_bits - std::countr_zero(first_slots)),
      values_(rules.signature().fields) {}

void Successors::index(std::uint32_t entry) {
  const Word* key = &entries_[entry];
  const std::size_t width = layout_.words();
  std::size_t slot = hash(key, key, static_cast<std::uint32_t>(key[2 * width]), width) >> shift_;
  while (slots_[slot] != 0) {
    slot = (slot + 1) & (slots_.size() - 1);
  }
  slots_[slot] = entry;
}

// Asks the rules, and turns their answer into entries. A key stays right when a field widens later: the new bit is zero
// in the key, as it is in every state that the key stood for.
const Word* Successors::remember(const Word* state, Rule rule) {
  const std::size_t width = layout_.words();
  for (const FieldId field : rules_->signature().scopes[rule.scope]) {
    values_[field] = layout_.read(state, field);
  }
  effects_.clear();
  rules_->resolve(rule, values_, effects_);

  fresh_.assign(std::max<std::size_t>(effects_.size(), 1) * entry_words(width), 0);
  for (std::size_t i = 0; i < width; ++i) {
    fresh_[i] = state[i] & layout_.scope_masks()[(rule.scope * width) + i];
  }
  fresh_[2 * width] = rule.id;
  for (Word* entry = fresh_.data(); const system::Effect& effect : effects_) {
    for (const auto& [field, value] : effect.changes) {
      layout_.flip(entry + width, field, value ^ values_[field]);
    }
    entry[2 * width] |= (effect.next.id == 0 ? finishes : continues) | (&effect == &effects_.back() ? 0 : has_sibling);
    entry[(2 * width) + 1] = effect.label;
    entry[(2 * width) + 2] = std::bit_cast<Word>(effect.next);
    any_cut_ |= (effect.label & system::label_cut) != 0;
    entry += entry_words(width);
  }

  if (entries_.size() > most_entry_words) {
    entries_.resize(entry_words(width));
    std::ranges::fill(slots_, 0);
    keys_ = 0;
  }
  if (++keys_ * slots_for_each_key > slots_.size()) {
    const std::vector<std::uint32_t> old = std::exchange(slots_, std::vector<std::uint32_t>(2 * slots_.size()));
    --shift_;
    for (const std::uint32_t entry : old) {
      if (entry != 0) {
        index(entry);
      }
    }
  }
  const auto entry = static_cast<std::uint32_t>(entries_.size());
  entries_.insert(entries_.end(), fresh_.begin(), fresh_.end());
  index(entry);
  return &entries_[entry];
}

// The inner loop: one rule applied to each of `count` inputs. Whether a step ends, goes on or is dropped is not
// predictable, so it is written to both lists, and only their ends move.
void Successors::apply(std::size_t count, auto width, const auto& input) {
  const std::size_t stride = width + 2;
  const Word* masks = layout_.scope_masks();
  std::size_t at = 0;
  while (at < count) {
    done_.make_room(count - at, width);
    pending_.make_room(count - at, width);
    Word* done = done_.state(done_.size(), width);
    Word* pending = pending_.state(pending_.size(), width);
    const auto emit = [&](const Input& from, const Word* entry) {
      for (std::size_t i = 0; i < width; ++i) {
        done[i] = pending[i] = from.state[i] ^ entry[width + i];
      }
      const Word flags = entry[2 * width];
      done[width] = pending[width] = from.label_and_source | entry[(2 * width) + 1];
      pending[width + 1] = entry[(2 * width) + 2];
      done += stride * static_cast<std::size_t>((flags & finishes) != 0);
      pending += stride * static_cast<std::size_t>((flags & continues) != 0);
    };
    const auto settle = [&] {
      done_.resize(static_cast<std::size_t>(done - done_.state(0, width)) / stride);
      pending_.resize(static_cast<std::size_t>(pending - pending_.state(0, width)) / stride);
    };
    const Word* entries = entries_.data();
    const std::uint32_t* slots = slots_.data();
    const std::size_t last_slot = slots_.size() - 1;
    const unsigned shift = shift_;
    const Word* entry = nullptr;
    for (; at < count; ++at) {
      const Input from = input(at);
      const Word* mask = masks + (from.rule.scope * width);
      for (std::size_t slot = hash(from.state, mask, from.rule.id, width) >> shift;; slot = (slot + 1) & last_slot) {
        entry = entries + slots[slot];
        Word difference = static_cast<std::uint32_t>(entry[2 * width]) ^ from.rule.id;
        for (std::size_t i = 0; i < width; ++i) {
          difference |= (from.state[i] & mask[i]) ^ entry[i];
        }
        if (difference == 0 || entry == entries) [[likely]] {
          break;
        }
      }
      if (entry == entries || (entry[2 * width] & has_sibling) != 0) [[unlikely]] {
        break;
      }
      emit(from, entry);
    }
    settle();
    if (at == count) {
      return;
    }
    // A new key or a branch, either of which may move what the loop above points into.
    const Input from = input(at++);
    entry = entry == entries ? remember(from.state, from.rule) : entry;
    for (bool more = true; more; entry += entry_words(width)) {
      done_.make_room(1, width);
      pending_.make_room(1, width);
      done = done_.state(done_.size(), width);
      pending = pending_.state(pending_.size(), width);
      emit(from, entry);
      settle();
      more = (entry[2 * width] & has_sibling) != 0;
    }
  }
}

void Successors::start(bool last_resort, const Word* states, std::span<const std::uint32_t> sources, auto width) {
  for (const system::Root& root : rules_->signature().roots) {
    if (root.last_resort != last_resort || (root.trigger != system::no_field && layout_.always_zero(root.trigger))) {
      continue;
    }
    std::span<const std::uint32_t> chosen = sources;
    if (root.trigger != system::no_field) {
      const Word* mask = layout_.field_mask(root.trigger);
      std::uint32_t* end = chosen_.data();
      for (const std::uint32_t source : sources) {
        Word bits = 0;
        for (std::size_t i = 0; i < width; ++i) {
          bits |= states[(source * width) + i] & mask[i];
        }
        *end = source;
        end += static_cast<std::size_t>(bits != 0);
      }
      chosen = {chosen_.data(), end};
    }
    apply(chosen.size(), width, [states, width, chosen, rule = root.rule](std::size_t at) {
      return Input{states + (chosen[at] * width), Word{chosen[at]} << 32U, rule};
    });
  }
}

void Successors::finish(auto width) {
  while (pending_.size() > 0) {
    std::swap(current_, pending_);
    pending_.resize(0);
    apply(current_.size(), width, [steps = current_.state(0, width), width](std::size_t at) {
      const Word* step = steps + (at * (width + 2));
      return Input{step, step[width], std::bit_cast<Rule>(step[width + 1])};
    });
  }
}

void Successors::note_moves(std::size_t from, auto width) {
  std::uint8_t* moves = moves_.data();
  const Word* end = done_.state(done_.size(), width);
  for (const Word* step = done_.state(from, width); step != end; step += width + 2) {
    moves[step[width] >> 32U] |= ~step[width] & system::label_optional;
  }
}

void Successors::generate(const Word* states, std::uint32_t count) {
  done_.resize(0);
  pending_.resize(0);
  moves_.assign(count, 0);
  chosen_.resize(count);
  sources_.resize(count);
  std::iota(sources_.begin(), sources_.end(), 0);
  with_width(layout_.words(), [&](auto width) {
    for (const bool last_resort : {false, true}) {
      const std::size_t known = done_.size();
      start(last_resort, states, sources_, width);
      finish(width);
      note_moves(known, width);
      std::erase_if(sources_, [&](std::uint32_t source) { return moves_[source] != 0; });
      if (sources_.empty()) {
        break;
      }
    }
  });
}

}  // namespace riffle::search
