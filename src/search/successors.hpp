// The successors of a batch of packed states. One thread owns each Successors.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "search/layout.hpp"
#include "search/rule_cache.hpp"

namespace riffle::search {

using system::Label;

// Steps, finished or under way, each as its state's words, then its label and its source, then its next rule.
class Steps {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Word* state(std::size_t step, auto width) { return data_.data() + (step * (width + 2)); }
  [[nodiscard]] Label label(std::size_t step, auto width) { return static_cast<Label>(state(step, width)[width]); }
  [[nodiscard]] std::uint32_t source(std::size_t step, auto width) { return state(step, width)[width] >> 32U; }
  void add_flags(std::size_t step, auto width, Label flags) { state(step, width)[width] |= flags; }

  void resize(std::size_t size) { size_ = size; }
  void make_room(std::size_t more, std::size_t width) {
    if (const std::size_t words = (size_ + more + 1) * (width + 2); words > data_.size()) {
      data_.resize(2 * words);
    }
  }

 private:
  std::vector<Word> data_;
  std::size_t size_ = 0;
};

class Successors {
 public:
  Successors(system::Rules& rules, BitOwners& owners, std::size_t words);
  Successors(const Successors&) = delete;
  Successors& operator=(const Successors&) = delete;
  ~Successors() = default;

  [[nodiscard]] Layout& layout() { return layout_; }
  [[nodiscard]] Steps& steps() { return done_; }
  [[nodiscard]] bool is_final(std::uint32_t source) const { return moves_[source] == 0; }
  [[nodiscard]] bool any_cut() const { return cache_.any_cut(); }  // among all steps ever made

  // Makes steps() those of these states. A step's source is an index into them. Throws TooWide.
  void generate(const Word* states, std::uint32_t count);

 private:
  // A rule whose effects are known, for one state or step: its first entry in the high half, the index in the low.
  using Match = Word;

  // Where a root's scope has few bits, they are the index of a table, with no hashing and no key to compare.
  struct Shortcut {
    std::vector<Word> mask;
    std::vector<std::uint32_t> entries;
  };

  Match* room_for_matches(std::size_t more);
  [[gnu::noinline]] void match_root(std::size_t root, const Word* states, auto width);
  bool prepare_shortcut(std::size_t root);
  [[gnu::noinline]] void match_directly(std::size_t root, const Word* states, auto width);
  [[gnu::noinline]] std::uint32_t fill_shortcut(const system::Root& root, const Word* state);
  [[gnu::noinline]] void match_pending(auto width);
  [[gnu::noinline]] void emit(const Word* inputs, auto from_steps, auto width);
  void note_moves(std::size_t from, auto width);

  system::Rules* rules_;
  Layout layout_;
  RuleCache cache_;
  std::vector<Shortcut> shortcuts_;  // for each root
  std::uint64_t expanded_ = 0;       // states, in all

  Steps done_;
  Steps pending_;
  Steps current_;
  std::vector<Match> matches_;
  std::size_t matched_ = 0;
  std::vector<std::uint32_t> sources_;
  std::vector<std::uint32_t> chosen_;
  std::vector<std::uint8_t> moves_;
};

}  // namespace riffle::search
