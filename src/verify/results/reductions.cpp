#include "verify/results/reductions.hpp"

#include <fmt/format.h>

#include <map>

namespace riffle::verify {

namespace {

const std::map<Reduction, std::string_view>& reduction_names() {
  static const std::map<Reduction, std::string_view> names{
      {Reduction::partial_order, "partial-order reduction"},
      {Reduction::confluence, "eager delivery"},
      {Reduction::symmetry, "symmetry reduction"},
      {Reduction::slicing, "slicing"},
      {Reduction::united_initiators, "one search for all initiator sets"},
      {Reduction::shared_id_orders, "one search for all id orders, where the claims do not depend on ids"},
      {Reduction::isomorphism, "one search for instances that are equal up to renaming"}};
  return names;
}

constexpr std::string_view negation = "no ";

}  // namespace

std::set<std::string> describe(const std::set<ReductionUse>& uses) {
  std::set<std::string> lines;
  for (const auto& [reduction, used, detail] : uses) {
    lines.insert(fmt::format("{}{}{}", used ? "" : negation, reduction_names().at(reduction), detail));
  }
  return lines;
}

std::optional<ReductionUse> read_reduction_use(std::string_view line) {
  const bool used = !line.starts_with(negation);
  line.remove_prefix(used ? 0 : negation.size());
  for (const auto& [reduction, name] : reduction_names()) {
    if (line.starts_with(name)) {
      return ReductionUse{reduction, used, std::string(line.substr(name.size()))};
    }
  }
  return {};
}

}  // namespace riffle::verify
