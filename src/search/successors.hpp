// The successors of a batch of packed states, from remembered rules. One thread owns each Successors.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "search/layout.hpp"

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

  [[nodiscard]] Layout& layout() { return layout_; }
  [[nodiscard]] Steps& steps() { return done_; }
  [[nodiscard]] bool is_final(std::uint32_t source) const { return moves_[source] == 0; }
  [[nodiscard]] bool any_cut() const { return any_cut_; }  // among all steps ever made

  // Makes steps() those of these states. A step's source is an index into them. Throws TooWide.
  void generate(const Word* states, std::uint32_t count);

 private:
  void start(bool last_resort, const Word* states, std::span<const std::uint32_t> sources, auto width);
  void finish(auto width);
  void apply(std::size_t count, auto width, const auto& input);
  void note_moves(std::size_t from, auto width);

  const Word* remember(const Word* state, system::Rule rule);
  void index(std::uint32_t entry);

  system::Rules* rules_;
  Layout layout_;

  // An entry is the masked state that is its key, the bits to flip, and three words: see successors.cpp.
  std::vector<Word> entries_;
  std::vector<std::uint32_t> slots_;  // open addressing over the entries' offsets; 0 is empty
  unsigned shift_ = 0;
  std::size_t keys_ = 0;
  bool any_cut_ = false;

  Steps done_;
  Steps pending_;
  Steps current_;
  std::vector<std::uint32_t> sources_;
  std::vector<std::uint32_t> chosen_;
  std::vector<std::uint8_t> moves_;
  system::Values values_;
  std::vector<system::Effect> effects_;
  std::vector<Word> fresh_;
};

}  // namespace riffle::search
