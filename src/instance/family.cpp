#include "instance/family.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "instance/agents.hpp"
#include "instance/assignments.hpp"
#include "instance/limits.hpp"
#include "instance/networks.hpp"
#include "instance/variants.hpp"

namespace riffle::instance {
namespace {

// The one of `topology`, `scenario` and `routes` that counts: the command line's replaces the spec's.
const std::optional<lang::Setting>* choose_source(const Request& request) {
  std::vector<const std::optional<lang::Setting>*> given{&request.topology, &request.scenario, &request.routes};
  std::erase_if(given, [](const auto* setting) { return !setting->has_value(); });
  const auto in_file = [](const auto* setting) { return (*setting)->where.source != nullptr; };
  if (!std::ranges::all_of(given, in_file)) std::erase_if(given, in_file);
  if (given.size() > 1) {
    throw lang::Error(in_file(given[1]) ? request.where : lang::Location{},
                      "a check takes only one of 'topology', 'scenario' and 'routes'");
  }
  return given.empty() ? nullptr : given.front();
}

void require_default_assignments(const Request& request) {
  if (const Initiators initiators(request.initiators); initiators.kind != Initiators::Kind::all) {
    throw lang::Error(initiators.where, "'initiators' does not apply to agents: they are all initiators");
  }
  if (const Ids ids(request.ids); ids.kind != Ids::Kind::index) {
    throw lang::Error(ids.where, "'ids' does not apply to agents: an agent's id is its place in the list");
  }
}

Family open_source(const lang::Program& program, const Request& request, const Poll& poll) {
  const auto* source = choose_source(request);
  if (source != &request.scenario) refuse_map_settings(request);
  if (source == &request.scenario || source == &request.routes) {
    require_default_assignments(request);
    return (source == &request.scenario ? open_scenarios : open_routes)(program, request, **source, poll);
  }
  if (program.needs_agents) {
    throw lang::Error(source != nullptr ? (*source)->where : request.where, "the model needs agents with routes",
                      "give a scenario file, or a line such as 'routes 2 on 2x3 length 4 open'");
  }
  if (source != nullptr) return open_networks(program, request, **source, poll);
  if (!request.fixed_size) {
    throw lang::Error(request.where, "this check has no topology",
                      "add a line such as 'topology trees(2..4)', or give --topology");
  }
  if (*request.fixed_size == 0 || *request.fixed_size > max_nodes) {
    throw lang::Error(request.where, fmt::format("the model's processes have {} nodes", *request.fixed_size),
                      fmt::format("an instance has from 1 to {}", max_nodes));
  }
  return open_networks(program, request, {.key = "topology", .value = fmt::format("complete({})", *request.fixed_size)},
                       poll);
}

}  // namespace

Family open_family(const lang::Program& program, const Request& request, const Poll& poll) {
  const auto open = [&](const Request& single) { return open_source(program, single, poll); };
  Family family = request.variants.empty() ? open(request) : open_variants(request, open);
  family.next = polled(std::move(family.next), poll);
  return family;
}

}  // namespace riffle::instance
