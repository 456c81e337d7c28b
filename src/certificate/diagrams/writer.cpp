#include "certificate/diagrams/writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "certificate/file.hpp"
#include "verify/symbolic/order_trials.hpp"

namespace riffle::certificate {
namespace {

namespace symbolic = verify::symbolic;

// The bounds hold, so time ends.
std::vector<diagram::Set> layers_of(const symbolic::Space& space) {
  const auto ticks = [](const symbolic::Event& event) { return event.turn == symbolic::Turn::tick; };
  const diagram::Set& all = space.graph.reachable;
  symbolic::Steps tick(space.graph, ticks);
  symbolic::Steps others(space.graph, std::not_fn(ticks));
  std::vector<diagram::Set> layers;
  for (diagram::Set next = space.initial; !next.empty(); next = tick.after(layers.back(), all)) {
    layers.push_back(others.forward(next, all, all));
  }
  return layers;
}

// The top level has the fault budgets, which never change here, and is left out.
void write_layers(const symbolic::Space& space, Compressor& out) {
  const symbolic::FieldMaps& fields = space.fields;
  const std::vector<std::vector<diagram::Number>>& values = space.conditions->values();
  for (diagram::Level level = 1; level < values.size(); ++level) {
    const auto [node, channel] = fields.order.places[level];
    out.add_line("level",
                 std::to_string(node == eval::nobody ? fields.reference.size() + channel : std::uint32_t{node}));
    for (const diagram::Number value : values[level]) {
      out.add_line("entry",
                   node == eval::nobody ? spell(fields.queue(channel, value)) : spell(fields.node(node, value)));
    }
  }
  const std::vector<diagram::Set> layers = layers_of(space);
  std::unordered_map<diagram::NodeRef, std::size_t> numbers{{diagram::none, 0}, {diagram::all, 1}};
  for (const diagram::Set& layer : layers) {
    for (const diagram::NodeRef node : layer.nodes()) {
      const diagram::Level level = space.forest[node].level;
      if (level == 0 || !numbers.emplace(node, numbers.size()).second) {
        continue;
      }
      std::string line = std::to_string(level - 1);
      for (const auto& [value, child] : space.forest.arcs(node)) {
        line += fmt::format(" {} {}", std::ranges::lower_bound(values[level], value) - values[level].begin(),
                            numbers.at(child.node));
      }
      out.add_line("node", line);
    }
  }
  for (const diagram::Set& layer : layers) {
    out.add_line("layer", std::to_string(numbers.at(space.forest.arc(layer.edge().node, 0).child.node)));
  }
}

}  // namespace

std::string write_diagram(const verify::Plan& plan, const Part& part, const search::Limits& limits) try {
  const verify::Pass pass{&plan, plan.program, part.with_clock};
  const eval::Machine machine(*plan.program, part.instance, plan.parameters.on(part.instance));
  const system::ReferenceSystem reference(machine, pass.environment(), [&limits] { limits.check(); });
  symbolic::OrderTrials trials(pass, reference, limits, {part.initiator_sets});
  const symbolic::Space& space = trials.explore();
  if (!space.failing.empty()) {
    throw search::Stopped("without slicing, a step passes a limit of the interpreter");
  }
  Compressor out;
  out.add_line("part", part.heading());
  write_layers(space, out);
  return std::move(out).finish();
} catch (const eval::NoSymbolicForm& obstacle) {
  throw search::Stopped("without slicing, " + obstacle.why);
}

}  // namespace riffle::certificate
