// What the readers and writers of stored JSON share.
#pragma once

#include <filesystem>
#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <stdexcept>
#include <string>

#include "lang/diagnostic.hpp"
#include "search/limits.hpp"
#include "storage/id.hpp"

template <class Tag>
struct nlohmann::adl_serializer<riffle::storage::Id<Tag>> {
  static void to_json(auto& json, riffle::storage::Id<Tag> id) { json = std::uint32_t{id}; }
  static void from_json(const auto& json, riffle::storage::Id<Tag>& id) { id = json.template get<std::uint32_t>(); }
};

namespace riffle::report {

using Json = nlohmann::ordered_json;

// A stored file is not as it was written.
struct Damage : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void require(bool sound, const char* what) {
  if (!sound) {
    throw Damage(what);
  }
}

std::string compact(const Json& json);  // on one line

// Runs `read`, and turns the faults that it finds in the file into a lang::Error.
void blame(const std::filesystem::path& file, const char* remedy, const std::function<void()>& read);

// Riffle wrote the file, so only the memory that its JSON will take limits its size.
std::shared_ptr<const lang::Source> read_stored(const std::filesystem::path& file, const search::Limits& limits);

// Throws Damage if it is nested too deeply for the library.
Json parse_json(std::string_view text, const std::function<void(const Json&)>& vet = [](const Json&) {});

// The object's `format`. Throws lang::Error unless that is this one or an earlier one.
int require_format(const Json& json, int latest, const std::filesystem::path& file);

}  // namespace riffle::report
