// Lazy sequences, from which families are composed without being held whole.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

namespace riffle::instance {

// Gives the next item at each call, and nothing at every call after the last.
template <class T>
using Stream = std::function<std::optional<T>()>;

// Called throughout any work that may take long, and throws to end it. A stream is of no use after that.
using Poll = std::function<void()>;

template <class T>
Stream<T> polled(Stream<T> items, Poll poll) {
  return [items = std::move(items), poll = std::move(poll)] {
    poll();
    return items();
  };
}

template <class T>
Stream<T> stream_of(std::vector<T> items) {
  return [items = std::move(items), at = std::size_t{0}]() mutable -> std::optional<T> {
    if (at == items.size()) return std::nullopt;
    return std::move(items[at++]);
  };
}

// `first`, and then what each call of `advance` makes of it, until that returns false.
template <class T, class Advance>
Stream<T> iterate(T first, Advance advance) {
  return
      [item = std::move(first), advance = std::move(advance), fresh = true, live = true]() mutable -> std::optional<T> {
        live = live && (std::exchange(fresh, false) || advance(item));
        if (!live) return std::nullopt;
        return item;
      };
}

template <class T, class Convert>
Stream<std::invoke_result_t<Convert&, T>> map(Stream<T> items, Convert convert) {
  return [items = std::move(items),
          convert = std::move(convert)]() mutable -> std::optional<std::invoke_result_t<Convert&, T>> {
    auto item = items();
    if (!item) return std::nullopt;
    return convert(std::move(*item));
  };
}

template <class T, class Keep>
Stream<T> filter(Stream<T> items, Keep keep) {
  return [items = std::move(items), keep = std::move(keep)]() mutable {
    auto item = items();
    while (item && !keep(*item)) item = items();
    return item;
  };
}

// The streams that `expand` makes of the items, one after another.
template <class T, class Expand>
std::invoke_result_t<Expand&, T> flat_map(Stream<T> items, Expand expand) {
  using Inner = std::invoke_result_t<Expand&, T>;
  return [items = std::move(items), expand = std::move(expand), inner = Inner{}]() mutable ->
         typename Inner::result_type {
           while (true) {
             if (inner) {
               if (auto result = inner()) return result;
             }
             auto item = items();
             if (!item) return std::nullopt;
             inner = expand(std::move(*item));
           }
         };
}

}  // namespace riffle::instance
