// The states of one part of a certificate, as rows of numbers that can be looked up.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "certificate/file.hpp"
#include "storage/index.hpp"
#include "system/reference_system.hpp"

namespace riffle::certificate {

// Reading it throws report::Damage.
class Listing {
 public:
  Listing(Reader& reader, std::size_t fields, std::size_t columns, const Guard& guard);

  [[nodiscard]] std::size_t size() const { return numbers_.size() / width_; }
  [[nodiscard]] std::uint64_t line(std::size_t row) const { return first_line_ + row; }
  [[nodiscard]] std::span<const std::uint32_t> key(std::size_t row) const { return {&numbers_[row * width_], fields_}; }
  [[nodiscard]] std::uint64_t value(std::size_t row, std::size_t column) const;

  // `known`, a state in the row `known_row`, spares spelling all that the two have in common.
  [[nodiscard]] std::optional<std::size_t> find(const system::State& state, const system::State* known,
                                                std::size_t known_row) const;

 private:
  void add(std::string_view line);

  std::size_t fields_;
  std::size_t width_;
  std::uint64_t first_line_ = 0;
  std::unordered_map<std::string, std::uint32_t> entries_;
  std::vector<std::uint32_t> numbers_;
  storage::Index<std::uint32_t> rows_;
};

}  // namespace riffle::certificate
