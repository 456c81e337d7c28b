// Large zeroed blocks on huge pages, counted against the memory limit before they are taken.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <span>
#include <type_traits>
#include <vector>

#include "search/limits.hpp"

namespace riffle::search {

struct ReleaseBlock {
  std::size_t bytes = 0;
  void operator()(std::byte* block) const;
};
using Block = std::unique_ptr<std::byte, ReleaseBlock>;

// Aligned to a cache line. Throws Stopped.
Block allocate(std::size_t bytes, const Limits& limits);

// A fixed number of values whose bytes start as zeros.
template <class T>
  requires std::is_trivially_copyable_v<T>
class Array {
 public:
  Array() = default;
  Array(std::size_t size, const Limits& limits) : block_(allocate(size * sizeof(T), limits)), size_(size) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] T* begin() const { return reinterpret_cast<T*>(block_.get()); }
  [[nodiscard]] T* end() const { return begin() + size_; }
  T& operator[](std::size_t index) const { return begin()[index]; }

 private:
  Block block_;
  std::size_t size_ = 0;
};

// Hands out pieces that live as long as it does, to any thread. `slack` bytes past any piece may be read.
class Arena {
 public:
  explicit Arena(const Limits& limits, std::size_t slack = 0) : limits_(&limits), slack_(slack) {}
  std::byte* take(std::size_t bytes);

  // Takes back every piece, to hand out again as it is.
  void rewind();

 private:
  const Limits* limits_;
  std::size_t slack_;
  std::mutex mutex_;
  std::vector<Block> blocks_;
  std::size_t used_ = 0;  // blocks
  std::span<std::byte> free_;
  std::size_t taken_ = 0;
};

}  // namespace riffle::search
