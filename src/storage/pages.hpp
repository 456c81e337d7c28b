// Memory on huge pages. Large tables are read at random, so on small pages most reads would also miss the TLB.
#pragma once

#include <cstddef>
#include <vector>

namespace riffle::storage {

inline constexpr std::size_t huge_page = std::size_t{2} << 20U;
inline constexpr std::size_t cache_line = 64;

constexpr std::size_t round_up(std::size_t bytes, std::size_t unit) { return (bytes + unit - 1) / unit * unit; }

// Zeros, aligned to a huge page. Throws std::bad_alloc.
void* map_pages(std::size_t bytes);
void unmap_pages(void* pages, std::size_t bytes);

// Takes whatever fills a huge page from map_pages().
template <class T>
struct Allocator {
  using value_type = T;

  Allocator() = default;
  template <class Other>
  explicit Allocator(const Allocator<Other>& /*other*/) {}

  static T* allocate(std::size_t count) {
    return is_large(count) ? static_cast<T*>(map_pages(count * sizeof(T))) : std::allocator<T>().allocate(count);
  }
  static void deallocate(T* items, std::size_t count) {
    is_large(count) ? unmap_pages(items, count * sizeof(T)) : std::allocator<T>().deallocate(items, count);
  }
  friend bool operator==(Allocator, Allocator) = default;

 private:
  static bool is_large(std::size_t count) { return count >= huge_page / sizeof(T); }
};

template <class T>
using Vector = std::vector<T, Allocator<T>>;

}  // namespace riffle::storage
