// Reading JSON with a look at each of its parts first.
#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

namespace riffle::lang {

// Calls watch(depth, event, value) while it reads `input`, and then parses `text`, which is the same. It takes two
// passes because the library needs quadratic time for an array of objects that a callback lets it keep.
template <class Json>
Json parse_json(auto&& input, std::string_view text, const auto& watch) {
  using Event = typename Json::parse_event_t;
  static_cast<void>(Json::parse(input, [&](int depth, Event event, const Json& value) {
                      watch(depth, event, value);
                      return event == Event::object_start || event == Event::array_start || event == Event::key;
                    }).is_null());
  return Json::parse(text);
}

}  // namespace riffle::lang
