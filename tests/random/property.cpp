#include "property.hpp"

#include <optional>

#include "catch.hpp"
#include "lang/diagnostic.hpp"

namespace riffle::testing {
namespace {

std::optional<std::string> failure_of(const RandomModel& random, const Property& property) try {
  property(random);
  return {};
} catch (const std::logic_error& error) {
  return error.what();
}

// The length of the statement or declaration that begins here, with the `;` or line end after it.
std::size_t piece_at(const std::string& text, std::size_t first) {
  int depth = 0;
  for (std::size_t at = first; at < text.size(); ++at) {
    depth += text[at] == '{' ? 1 : text[at] == '}' ? -1 : 0;
    if (depth < 0 || (depth == 0 && (text[at] == ';' || text[at] == '\n'))) {
      return at - first + (depth < 0 ? 0 : 1);
    }
  }
  return text.size() - first;
}

// The first line says what is wrong, and the others have the values.
std::optional<std::string> kind_of_failure(const RandomModel& random, const Property& property) try {
  const std::optional<std::string> failure = failure_of(random, property);
  return failure ? std::optional(failure->substr(0, failure->find('\n'))) : failure;
} catch (const lang::Error&) {
  return {};
}

}  // namespace

RandomModel shrink(RandomModel failing, const Property& property) {
  const std::optional<std::string> kind = kind_of_failure(failing, property);
  for (bool smaller = true; std::exchange(smaller, false);) {
    for (std::string RandomModel::* text : {&RandomModel::spec, &RandomModel::model}) {
      for (std::size_t at = 0; at < (failing.*text).size(); ++at) {
        const bool begins = at == 0 || std::string_view("{;\n").contains((failing.*text)[at - 1]);
        const std::size_t length = begins ? piece_at(failing.*text, at) : 0;
        RandomModel candidate = failing;
        (candidate.*text).erase(at, length);
        if (length > 1 && kind_of_failure(candidate, property) == kind) {
          failing = std::move(candidate);
          smaller = true;
        }
      }
    }
  }
  return failing;
}

void check_property(const RandomModel& random, const Property& property) {
  INFO(random.model << random.spec);
  if (failure_of(random, property)) {
    const RandomModel small = shrink(random, property);
    FAIL("shrunk to\n" << small.model << small.spec << failure_of(small, property).value_or(""));
  }
}

}  // namespace riffle::testing
