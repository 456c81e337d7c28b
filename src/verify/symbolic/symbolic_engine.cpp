#include "verify/symbolic/symbolic_engine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <new>

#include "verify/symbolic/analysis.hpp"

namespace riffle::verify {
namespace {

using eval::NoSymbolicForm;
using symbolic::LevelOrder;
using system::ChannelId;

constexpr std::size_t most_levels = 5000;  // operations recur once for each
constexpr std::uint64_t roomy_bytes = std::uint64_t{1} << 29U;

// One order of levels, and all that is built on it.
class Attempt {
 public:
  Attempt(const Pass& pass, const system::ReferenceSystem& reference, const search::Limits& limits, LevelOrder order,
          std::span<const std::vector<bool>> initiator_sets, std::function<void(const diagram::Forest&)> poll)
      : forest(order.size(), {[this, poll = std::move(poll)] { poll(forest); },
                              [&limits](std::uint64_t bytes) { limits.reserve(bytes); },
                              pass.plan->eager ? 1U << 15U : std::min(roomy_bytes, limits.memory() / 6)}),
        space(pass, reference, limits, std::move(order), forest, initiator_sets) {}

  diagram::Forest forest;
  symbolic::Space space;
};

}  // namespace

SymbolicEngine::SymbolicEngine(const Pass& pass, const eval::Instance& instance, const search::Limits& limits,
                               std::function<void(const SymbolicEffort&)> on_effort)
    : pass_(pass),
      limits_(limits),
      on_effort_(std::move(on_effort)),
      machine_(*pass.program, instance, pass.plan->parameters.on(instance)),
      reference_(machine_, pass.environment(), [&limits] { limits.check(); }),
      claim_cases_(claim_cases_of(pass, machine_)),
      translation_(translate(*pass.program, claim_cases_, limits)) {}

InstanceResult SymbolicEngine::check(std::span<const std::vector<bool>> initiator_sets, const SearchOptions& options) {
  std::unique_ptr<Attempt> attempt;
  SymbolicEffort effort;
  std::uint64_t work_before = 0;
  const auto poll = [&](const diagram::Forest& forest) {
    limits_.check();
    effort = {work_before + forest.work(), std::max(effort.states, forest.most_tuples()), forest.bytes()};
    on_effort_(effort);
  };
  const auto stopped = [&](const std::string& limit) {
    InstanceResult result{.claims = std::vector<InstanceResult::OnClaim>(pass_.claims.size()), .stopped = limit};
    if (const std::string growth = attempt ? attempt->space.fields.describe_growth() : ""; !growth.empty()) {
      result.stopped = fmt::format("{}; what grew most is {}", limit, growth);
    }
    result.stats.engines = {EngineKind::symbolic};
    return result;
  };
  try {
    for (std::set<ChannelId> channels = symbolic::sample_channels(reference_, initiator_sets);;
         work_before = effort.work) {
      if (channels.size() + reference_.size() > most_levels) {
        throw NoSymbolicForm{fmt::format("there are more than {} nodes and channels in use", most_levels)};
      }
      try {
        attempt.reset();
        attempt = std::make_unique<Attempt>(pass_, reference_, limits_,
                                            symbolic::level_orders(reference_, channels).front(), initiator_sets, poll);
        attempt->space.explore();
        if (getenv("SYM"))
          fmt::print(stderr, "explored: levels {} events {} work {} nodes {} bytes {}M gc {} t={:.2f}\n",
                     attempt->forest.levels(), attempt->space.events.all.size(), attempt->forest.work(),
                     attempt->space.graph.reachable.nodes().size(), attempt->forest.bytes() >> 20,
                     attempt->forest.collections(), clock() / 1e6);  // EXPERIMENT
        InstanceResult result = symbolic::Analysis(attempt->space, claim_cases_).run(translation_, options);
        if (getenv("SYM"))
          fmt::print(stderr, "analysed: work {} bytes {}M t={:.2f}\n", attempt->forest.work(),
                     attempt->forest.bytes() >> 20, clock() / 1e6);  // EXPERIMENT
        return result;
      } catch (const symbolic::Unplaced& missing) {
        if (getenv("SYM")) fmt::print(stderr, "unplaced {}\n", missing.channels.size());  // EXPERIMENT
        channels.insert(missing.channels.begin(), missing.channels.end());
      }
    }
  } catch (const search::Stopped& limit) {
    return stopped(limit.what());
  } catch (const std::bad_alloc&) {
    return stopped(search::no_more_memory);
  } catch (const diagram::WeightOverflow&) {
    throw NoSymbolicForm{"a run is too long for the weights of a diagram"};
  }
}

}  // namespace riffle::verify
