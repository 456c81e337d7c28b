// A batch of states turned on its side: one word holds the same bit of 64 states, so that a test of a few bits runs on
// all of them at once.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "search/layout.hpp"

namespace riffle::search {

class Columns {
 public:
  // Only the first `bits` of each state are ever set.
  void assign(const Word* states, std::size_t count, std::size_t width, std::size_t bits) {
    stride_ = width * word_bits;
    words_.resize(stride_ * ((count + word_bits - 1) / word_bits));
    for (std::size_t first = 0; first < count; first += word_bits) {
      const std::size_t rows = std::min<std::size_t>(word_bits, count - first);
      for (std::size_t word = 0; word * word_bits < bits; ++word) {
        Word* square = &words_[(first / word_bits * stride_) + (word * word_bits)];
        for (std::size_t row = 0; row < rows; ++row) {
          square[row] = states[((first + row) * width) + word];
        }
        transpose<word_bits / 2>(square, ~Word{0} >> (word_bits / 2));
      }
    }
  }

  // Among the states from 64 x block on, those with a one at any of the positions. Bits past the last state are noise.
  [[nodiscard]] Word any(std::size_t block, std::span<const std::uint32_t> positions) const {
    Word result = 0;
    for (const std::uint32_t position : positions) {
      result |= words_[(block * stride_) + position];
    }
    return result;
  }

 private:
  // Swaps the two off-diagonal quarters of every square of side 2 x Half, then does the same within the quarters.
  template <unsigned Half>
  static void transpose(Word* rows, Word low) {
    for (unsigned base = 0; base < word_bits; base += 2 * Half) {
      for (unsigned row = base; row < base + Half; ++row) {
        const Word swapped = ((rows[row] >> Half) ^ rows[row + Half]) & low;
        rows[row] ^= swapped << Half;
        rows[row + Half] ^= swapped;
      }
    }
    if constexpr (Half > 1) {
      transpose<Half / 2>(rows, low ^ (low << (Half / 2)));
    }
  }

  std::vector<Word> words_;
  std::size_t stride_ = 0;
};

}  // namespace riffle::search
