// Ties stored results to the text that they were made from.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lang/diagnostic.hpp"

namespace riffle::lang {

// SHA-256, in hexadecimal.
std::string digest(std::string_view bytes);

// Of the texts in their order, wherever the files lie.
std::string digest(const std::vector<std::shared_ptr<const Source>>& sources);

}  // namespace riffle::lang
