#include "instance/variants.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "instance/limits.hpp"

namespace riffle::instance {
namespace {

// Merges streams that each come smallest first. A stream is asked for a group only when that may be the next one.
class Merge {
 public:
  void add(std::vector<std::string> assignments, Stream<Group> groups) {
    parts_.push_back({.assignments = std::move(assignments), .groups = std::move(groups)});
  }

  std::optional<Group> operator()() {
    while (!parts_.empty()) {
      const auto part = std::ranges::min_element(parts_, {}, &Part::nodes);
      if (part->waiting) return take(*part);
      part->waiting = part->groups();
      if (part->waiting) {
        part->nodes = part->waiting->instance.size();
      } else {
        parts_.erase(part);
      }
    }
    return std::nullopt;
  }

 private:
  struct Part {
    std::vector<std::string> assignments;
    Stream<Group> groups;
    std::optional<Group> waiting;
    eval::NodeId nodes = 0;              // no group still to come has fewer
    std::optional<std::uint64_t> shape;  // of its last group, in its own numbering
  };

  // Groups of one shape have one size, so those of another part never come between them.
  Group take(Part& part) {
    Group group = *std::exchange(part.waiting, std::nullopt);
    if (std::exchange(part.shape, group.shape) != group.shape) ++shapes_;
    group.shape = shapes_;
    group.instance.assignments = part.assignments;
    return group;
  }

  std::vector<Part> parts_;
  std::uint64_t shapes_ = 0;
};

}  // namespace

Family open_variants(const Request& request, const std::function<Family(const Request&)>& open) {
  Request single = request;
  single.variants.clear();
  Family whole;
  Merge merge;
  for (const Variant& variant : request.variants) {
    single.fixed_size = variant.fixed_size;
    Family part = open(single);
    if (variant.assignments.empty()) return part;  // nothing varies
    merge.add(variant.assignments, std::move(part.next));
    if (whole.size == 0) {
      whole = std::move(part);
    } else {
      whole.size += part.size;
      whole.ids_folded |= part.ids_folded;
    }
  }
  enforce_limit(static_cast<double>(whole.size), max_instances_counted, "instances", request.where,
                "take fewer values of the parameters, or fewer nodes");
  // Where the roles' counts make the topology, it was described by the first variant's size.
  const auto [fewest, most] = std::ranges::minmax(request.variants, {}, &Variant::fixed_size);
  if (fewest.fixed_size != most.fixed_size) {
    whole.description.replace(
        0, whole.description.find(')'),
        "complete(" + std::to_string(*fewest.fixed_size) + ".." + std::to_string(*most.fixed_size));
  }
  whole.next = std::move(merge);
  return whole;
}

}  // namespace riffle::instance
