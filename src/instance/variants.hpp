// Families that range over the values of parameters, as `set k=2..5` asks.
#pragma once

#include <functional>
#include <vector>

#include "instance/family.hpp"

namespace riffle::instance {

// The families of all the request's variants as one: fewest nodes first, and among equals in the order of the variants.
Family open_variants(const Request& request, const std::function<Family(const Request&)>& open);

}  // namespace riffle::instance
