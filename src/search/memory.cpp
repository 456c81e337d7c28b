#include "search/memory.hpp"

#include <algorithm>
#include <cstring>
#include <new>

#include "storage/pages.hpp"

namespace riffle::search {

using storage::cache_line;
using storage::huge_page;
using storage::round_up;

void ReleaseBlock::operator()(std::byte* block) const {
  if (bytes < huge_page) {
    ::operator delete(block, std::align_val_t{cache_line});
  } else {
    storage::unmap_pages(block, bytes);
  }
}

Block allocate(std::size_t bytes, const Limits& limits) {
  limits.reserve(bytes);
  if (bytes < huge_page) {
    void* block = ::operator new(bytes, std::align_val_t{cache_line});
    return {static_cast<std::byte*>(std::memset(block, 0, bytes)), {bytes}};
  }
  return {static_cast<std::byte*>(storage::map_pages(bytes)), {round_up(bytes, huge_page)}};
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
