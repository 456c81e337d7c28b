// Properties of random models. A model on which one fails is shrunk before it is shown.
#pragma once

#include <fmt/format.h>

#include <functional>
#include <stdexcept>
#include <string>

#include "random_model.hpp"

namespace riffle::testing {

// Throws std::logic_error, as a fault that Riffle finds in itself does.
template <class Value>
void expect_equal(const Value& got, const Value& wanted, const std::string& what) {
  if (got != wanted) {
    throw std::logic_error(fmt::format("{} is\n{}\nand should be\n{}", what, got, wanted));
  }
}

using Property = std::function<void(const RandomModel&)>;

// The model with as many lines and statements taken out as can be, while it is valid and the property fails alike.
RandomModel shrink(RandomModel failing, const Property& property);

// Fails the test, with the shrunk model, if the property throws std::logic_error.
void check_property(const RandomModel& random, const Property& property);

}  // namespace riffle::testing
