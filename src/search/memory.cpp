#include "search/memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <new>

namespace riffle::search {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20U;
constexpr std::size_t cache_line = 64;

constexpr std::size_t round_up(std::size_t bytes, std::size_t unit) { return (bytes + unit - 1) / unit * unit; }

}  // namespace

void ReleaseBlock::operator()(std::byte* block) const {
  if (bytes < huge_page) {
    ::operator delete(block, std::align_val_t{cache_line});
  } else {
    munmap(block, bytes);
  }
}

Block allocate(std::size_t bytes, const Limits& limits) {
  limits.reserve(bytes);
  if (bytes < huge_page) {
    void* block = ::operator new(bytes, std::align_val_t{cache_line});
    return {static_cast<std::byte*>(std::memset(block, 0, bytes)), {bytes}};
  }
  bytes = round_up(bytes, huge_page);
  void* mapped = mmap(nullptr, bytes + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) {
    throw std::bad_alloc();
  }
  // Only an aligned range gets huge pages, so the spare page is trimmed from the two ends.
  void* aligned = mapped;
  std::size_t room = bytes + huge_page;
  auto* block = static_cast<std::byte*>(std::align(huge_page, bytes, aligned, room));
  munmap(mapped, bytes + huge_page - room);
  munmap(block + bytes, room - bytes);
  madvise(block, bytes, MADV_HUGEPAGE);
  return {block, {bytes}};
}

std::byte* Arena::take(std::size_t bytes) {
  bytes = round_up(bytes, cache_line);
  const std::scoped_lock lock(mutex_);
  while (free_.size() < bytes) {
    if (used_ == blocks_.size()) {
      const std::size_t wanted = taken_ < huge_page / 2 ? taken_ : round_up(taken_ / 64, huge_page);
      taken_ += blocks_.emplace_back(allocate(std::max(bytes + slack_, wanted), *limits_)).get_deleter().bytes;
    }
    const Block& block = blocks_[used_++];
    free_ = {block.get(), block.get_deleter().bytes - slack_};
  }
  std::byte* piece = free_.data();
  free_ = free_.subspan(bytes);
  return piece;
}

void Arena::rewind() {
  used_ = 0;
  free_ = {};
}

}  // namespace riffle::search
