#include "storage/pages.hpp"

#include <sys/mman.h>

#include <memory>
#include <new>

namespace riffle::storage {

void* map_pages(std::size_t bytes) {
  bytes = round_up(bytes, huge_page);
  void* mapped = mmap(nullptr, bytes + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) {
    throw std::bad_alloc();
  }
  // Only an aligned range gets huge pages, so the spare page is trimmed from the two ends.
  void* aligned = mapped;
  std::size_t room = bytes + huge_page;
  auto* pages = static_cast<std::byte*>(std::align(huge_page, bytes, aligned, room));
  munmap(mapped, bytes + huge_page - room);
  munmap(pages + bytes, room - bytes);
  madvise(pages, bytes, MADV_HUGEPAGE);
  return pages;
}

void unmap_pages(void* pages, std::size_t bytes) { munmap(pages, round_up(bytes, huge_page)); }

}  // namespace riffle::storage
