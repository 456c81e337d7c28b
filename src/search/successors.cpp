// Whether a rule has an effect, and whether a step ends with it, cannot be predicted. So each loop here writes its
// result to a list regardless, and moves the list's end only if it counts.
#include "search/successors.hpp"

#include <array>
#include <bit>
#include <numeric>

namespace riffle::search {
namespace {

using system::Rule;

constexpr unsigned most_shortcut_bits = 18;

bool any_bit(const Word* state, const Word* mask, auto width) {
  Word bits = 0;
  for (std::size_t i = 0; i < width; ++i) {
    bits |= state[i] & mask[i];
  }
  return bits != 0;
}

void append(Word*& end, std::uint32_t entry, std::uint32_t input) {
  *end = (Word{entry} << 32U) | input;
  end += static_cast<std::size_t>(entry != RuleCache::no_effect);
}

}  // namespace

Successors::Successors(system::Rules& rules, BitOwners& owners, std::size_t words)
    : rules_(&rules),
      layout_(rules.signature(), owners, words),
      cache_(rules, layout_),
      shortcuts_(rules.signature().roots.size()) {}

Successors::Match* Successors::room_for_matches(std::size_t more) {
  if (matched_ + more >= matches_.size()) {
    matches_.resize(2 * (matched_ + more + 1));
  }
  return &matches_[matched_];
}

// A table is worth filling only once as many states have been seen as it has places.
bool Successors::prepare_shortcut(std::size_t root) {
  constexpr std::uint64_t least_states = 512;
  if (!quick_gather || expanded_ < least_states) {
    return false;
  }
  Shortcut& shortcut = shortcuts_[root];
  const std::span mask(layout_.scope_masks() + (rules_->signature().roots[root].rule.scope * layout_.words()),
                       layout_.words());
  if (std::ranges::equal(mask, shortcut.mask)) {
    return true;
  }
  const unsigned bits = layout_.scope_bits(rules_->signature().roots[root].rule.scope);
  if (bits > most_shortcut_bits || (std::uint64_t{1} << bits) > expanded_) {
    shortcut = {};
    return false;
  }
  shortcut = {{mask.begin(), mask.end()}, std::vector<std::uint32_t>(std::size_t{1} << bits, RuleCache::unknown)};
  return true;
}

void Successors::match_directly(std::size_t root, const Word* states, auto width) {
  const system::Root& first = rules_->signature().roots[root];
  std::array<Word, most_fixed_width> masks{};
  std::array<Word, most_fixed_width> scales{};
  for (std::size_t i = 0, bits = 0; i < width; bits += std::popcount(masks[i++])) {
    masks[i] = shortcuts_[root].mask[i];
    scales[i] = Word{1} << bits;
  }
  std::uint32_t* table = shortcuts_[root].entries.data();
  Match* end = room_for_matches(sources_.size());
  for (const std::uint32_t source : sources_) {
    const Word* state = states + (source * width);
    Word index = gather_quickly(state[0], masks[0]);
    for (std::size_t i = 1; i < width; ++i) {
      index += gather_quickly(state[i], masks[i]) * scales[i];
    }
    std::uint32_t entry = table[index];
    if (entry == RuleCache::unknown) [[unlikely]] {
      entry = table[index] = fill_shortcut(first, state);
    }
    append(end, entry, source);
  }
  matched_ = end - matches_.data();
}

std::uint32_t Successors::fill_shortcut(const system::Root& root, const Word* state) {
  const bool idle =
      root.trigger != system::no_field && !any_bit(state, layout_.field_mask(root.trigger), layout_.words());
  return idle ? RuleCache::no_effect : cache_.find(state, root.rule, layout_.words());
}

void Successors::match_root(std::size_t root, const Word* states, auto width) {
  const system::Root& first = rules_->signature().roots[root];
  if (first.trigger != system::no_field && layout_.always_zero(first.trigger)) {
    return;
  }
  if constexpr (!std::is_same_v<decltype(width), std::size_t>) {
    if (prepare_shortcut(root)) {
      match_directly(root, states, width);
      return;
    }
  }
  std::span<const std::uint32_t> chosen = sources_;
  if (first.trigger != system::no_field) {
    const Word* mask = layout_.field_mask(first.trigger);
    std::uint32_t* end = chosen_.data();
    for (const std::uint32_t source : sources_) {
      *end = source;
      end += static_cast<std::size_t>(any_bit(states + (source * width), mask, width));
    }
    chosen = {chosen_.data(), end};
  }
  Match* end = room_for_matches(chosen.size());
  for (const Rule rule = first.rule; const std::uint32_t source : chosen) {
    append(end, cache_.find(states + (source * width), rule, width), source);
  }
  matched_ = end - matches_.data();
}

void Successors::match_pending(auto width) {
  std::swap(current_, pending_);
  pending_.resize(0);
  Match* end = room_for_matches(current_.size());
  const Word* step = current_.state(0, width);
  for (std::uint32_t index = 0, count = current_.size(); index < count; ++index, step += width + 2) {
    append(end, cache_.find(step, std::bit_cast<Rule>(step[width + 1]), width), index);
  }
  matched_ = end - matches_.data();
}

// Applies the matches to their inputs, which are states or steps. Further effects of a match wait for the next turn.
void Successors::emit(const Word* inputs, auto from_steps, auto width) {
  const std::size_t stride = width + 2;
  const Word* entries = cache_.entries();
  while (matched_ > 0) {
    done_.make_room(matched_, width);
    pending_.make_room(matched_, width);
    Word* done = done_.state(done_.size(), width);
    Word* pending = pending_.state(pending_.size(), width);
    Match* further = matches_.data();
    for (const Match match : std::span(matches_.data(), matched_)) {
      const Word* __restrict entry = entries + (match >> 32U);
      const Word* __restrict input = inputs + (static_cast<std::uint32_t>(match) * (from_steps ? stride : width));
      const Word next = entry[width + 1];
      Word* __restrict step = next == 0 ? done : pending;
      for (std::size_t i = 0; i < width; ++i) {
        step[i] = input[i] ^ entry[i];
      }
      step[width] = (from_steps ? input[width] : match << 32U) | entry[width];
      step[width + 1] = next;
      const std::size_t finished = stride * static_cast<std::size_t>(next == 0);
      done += finished;
      pending += stride - finished;
      *further = match + (Word{RuleCache::entry_words(width)} << 32U);
      further += entry[width + 2];
    }
    matched_ = further - matches_.data();
    done_.resize((done - done_.state(0, width)) / stride);
    pending_.resize((pending - pending_.state(0, width)) / stride);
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
  if (cache_.trim()) {
    std::ranges::fill(shortcuts_, Shortcut());
  }
  expanded_ += count;
  done_.resize(0);
  pending_.resize(0);
  matched_ = 0;
  moves_.assign(count, 0);
  chosen_.resize(count);
  sources_.resize(count);
  std::iota(sources_.begin(), sources_.end(), 0);
  const std::vector<system::Root>& roots = rules_->signature().roots;
  with_width(layout_.words(), [&](auto width) {
    for (const bool last_resort : {false, true}) {
      const std::size_t known = done_.size();
      for (std::size_t root = 0; root < roots.size() && !sources_.empty(); ++root) {
        if (roots[root].last_resort == last_resort) {
          match_root(root, states, width);
        }
      }
      emit(states, std::false_type(), width);
      while (pending_.size() > 0) {
        match_pending(width);
        emit(current_.state(0, width), std::true_type(), width);
      }
      note_moves(known, width);
      std::erase_if(sources_, [&](std::uint32_t source) { return moves_[source] != 0; });
    }
  });
}

}  // namespace riffle::search
