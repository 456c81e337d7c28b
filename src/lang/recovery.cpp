#include "lang/recovery.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

namespace riffle::lang {
namespace {

constexpr std::size_t most_shown = 20;
constexpr std::size_t most_found = 100;  // more than are shown, because they are not found in the order of the text

// By its path, because a file may be read more than once.
std::string file_of(const Diagnostic& one) { return one.where.source ? one.where.source->path.string() : ""; }

auto place_of(const Diagnostic& one) { return std::tuple(file_of(one), one.where.line, one.where.column); }

}  // namespace

void Diagnostics::add(const Error& error) {
  for (const Diagnostic& diagnostic : error.diagnostics()) {
    if (!stopped_ && !std::ranges::contains(found_, place_of(diagnostic), place_of)) {
      found_.push_back(diagnostic);
    }
  }
  stopped_ |= found_.size() >= most_found;
}

std::vector<Diagnostic> Diagnostics::sorted() const {
  std::vector<Diagnostic> result = found_;
  std::ranges::sort(result, {}, [&](const Diagnostic& diagnostic) {
    const auto file = std::ranges::find(found_, file_of(diagnostic), file_of) - found_.begin();
    return std::tuple(file, diagnostic.where.line, diagnostic.where.column);
  });
  if (result.size() > most_shown) {
    result.resize(most_shown);
    result.push_back({{}, fmt::format("there are more errors than these {}", most_shown)});
  }
  return result;
}

void Diagnostics::throw_if_any() const {
  if (!empty()) throw Error(sorted());
}

}  // namespace riffle::lang
