#include "report/stored/stored_json.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "lang/json.hpp"
#include "report/view/text.hpp"

namespace riffle::report {
namespace {

namespace fs = std::filesystem;

constexpr int deepest_nesting = 16;

}  // namespace

std::string compact(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

void blame(const fs::path& file, const char* remedy, const std::function<void()>& read) {
  const auto damaged = [&](std::string_view why) {
    return lang::Error(fmt::format("'{}' is damaged: {}", file.string(), printable(why)), remedy);
  };
  try {
    read();
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    throw damaged(what.substr(what.find(']') + 2));
  } catch (const Damage& damage) {
    throw damaged(damage.what());
  }
}

std::shared_ptr<const lang::Source> read_stored(const fs::path& file, const search::Limits& limits) {
  constexpr std::size_t memory_for_each_byte = 12;
  std::error_code unreadable;  // read_source() says why
  const std::size_t size = fs::is_regular_file(file, unreadable) ? fs::file_size(file) : 0;
  limits.reserve(size * memory_for_each_byte);
  return lang::read_source(file, {}, std::max(size, lang::most_file_bytes));
}

Json parse_json(std::string_view text, const std::function<void(const Json&)>& vet) {
  return lang::parse_json<Json>(text, text, [&](int depth, Json::parse_event_t /*event*/, const Json& parsed) {
    require(depth <= deepest_nesting, "it is nested too deeply");
    vet(parsed);
  });
}

int require_format(const Json& json, int latest, const fs::path& file) {
  const Json& format = json.at("format");
  if (!format.is_number_integer() || format < 1 || format > latest) {
    throw lang::Error(fmt::format("'{}' has format {}, and this Riffle reads formats 1 to {}", file.string(),
                                  printable(format.dump()), latest));
  }
  return format.get<int>();
}

}  // namespace riffle::report
