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

// The first order runs on, and each time that its work has grown so much, each other one gets this share of that.
constexpr std::uint64_t work_before_other_orders = 64'000'000;
constexpr std::uint64_t growth_between_trials = 4;
constexpr std::uint64_t share_of_a_trial = 12;

struct OutOfBudget {};
struct Outrun {};

// One order of levels, and all that is built on it.
struct Attempt {
  using Poll = std::function<void(const diagram::Forest&)>;

  Attempt(const Pass& pass, const system::ReferenceSystem& reference, const search::Limits& limits, LevelOrder order,
          symbolic::Initiators initiators, Poll first_poll)
      : poll(std::move(first_poll)),
        forest(order.size(), {[this] { poll(forest); }, [&limits](std::uint64_t bytes) { limits.reserve(bytes); },
                              pass.plan->eager ? 1U << 15U : std::min(roomy_bytes, limits.memory() / 6)}),
        space(pass, reference, limits, std::move(order), forest, initiators) {}

  Poll poll;
  diagram::Forest forest;
  symbolic::Space space;
};

// Finds the reachable states in whichever order does that first.
class OrderTrials {
 public:
  OrderTrials(const Pass& pass, const system::ReferenceSystem& reference, const search::Limits& limits,
              symbolic::Initiators initiators, const std::function<void(const SymbolicEffort&)>& on_effort)
      : pass_(pass), reference_(reference), limits_(limits), initiators_(initiators), on_effort_(on_effort) {}

  // The space lives as long as this does.
  symbolic::Space& explore() {
    for (std::set<ChannelId> channels = symbolic::sample_channels(reference_, initiators_.sets);;) {
      if (channels.size() + reference_.size() > most_levels) {
        throw NoSymbolicForm{fmt::format("there are more than {} nodes and channels in use", most_levels)};
      }
      try {
        std::vector<LevelOrder> orders = symbolic::level_orders(reference_, channels);
        // Tests try every order.
        std::ranges::rotate(orders, orders.begin() + (pass_.plan->eager ? pass_.claims.size() % orders.size() : 0));
        explore(orders);
        main_->poll = reporter();
        return main_->space;
      } catch (const symbolic::Unplaced& missing) {
        channels.insert(missing.channels.begin(), missing.channels.end());
      }
    }
  }

  [[nodiscard]] std::string describe_growth() const { return main_ ? main_->space.fields.describe_growth() : ""; }

 private:
  Attempt::Poll reporter() {
    return [this, told = std::optional<std::uint64_t>()](const diagram::Forest& forest) mutable {
      limits_.check();
      effort_.work += forest.work() - std::exchange(told, forest.work()).value_or(forest.work());
      effort_.states = std::max(effort_.states, forest.most_tuples());
      effort_.bytes = forest.bytes();
      on_effort_(effort_);
    };
  }

  std::unique_ptr<Attempt> begin(const LevelOrder& order, Attempt::Poll more) {
    return std::make_unique<Attempt>(pass_, reference_, limits_, order, initiators_,
                                     [report = reporter(), more = std::move(more)](const diagram::Forest& forest) {
                                       report(forest);
                                       more(forest);
                                     });
  }

  void explore(const std::vector<LevelOrder>& orders) {
    std::unique_ptr<Attempt> winner;
    std::uint64_t next_trial = work_before_other_orders;
    main_.reset();
    try {
      main_ = begin(orders.front(), [&](const diagram::Forest& forest) {
        if (forest.work() < next_trial) {
          return;
        }
        next_trial = growth_between_trials * forest.work();
        for (const LevelOrder& order : std::span(orders).subspan(1)) {
          if (winner = attempt(order, forest.work() / share_of_a_trial); winner) {
            throw Outrun{};
          }
        }
      });
      main_->space.explore();
    } catch (const Outrun&) {
      main_ = std::move(winner);
    }
  }

  std::unique_ptr<Attempt> attempt(const LevelOrder& order, std::uint64_t budget) try {
    std::unique_ptr<Attempt> made = begin(order, [budget](const diagram::Forest& forest) {
      if (forest.work() > budget) {
        throw OutOfBudget{};
      }
    });
    made->space.explore();
    return made;
  } catch (const OutOfBudget&) {
    return nullptr;
  }

  const Pass& pass_;
  const system::ReferenceSystem& reference_;
  const search::Limits& limits_;
  symbolic::Initiators initiators_;
  const std::function<void(const SymbolicEffort&)>& on_effort_;
  SymbolicEffort effort_;
  std::unique_ptr<Attempt> main_;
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
  OrderTrials trials(pass_, reference_, limits_, {initiator_sets, options.every_initiator_set}, on_effort_);
  const auto stopped = [&](const std::string& limit) {
    InstanceResult result{.claims = std::vector<InstanceResult::OnClaim>(pass_.claims.size()), .stopped = limit};
    if (const std::string growth = trials.describe_growth(); !growth.empty()) {
      result.stopped = fmt::format("{}; what grew most is {}", limit, growth);
    }
    result.stats.engines = {EngineKind::symbolic};
    return result;
  };
  try {
    return symbolic::Analysis(trials.explore(), claim_cases_).run(translation_, options);
  } catch (const search::Stopped& limit) {
    return stopped(limit.what());
  } catch (const std::bad_alloc&) {
    return stopped(search::no_more_memory);
  } catch (const diagram::WeightOverflow&) {
    throw NoSymbolicForm{"a run is too long for the weights of a diagram"};
  }
}

}  // namespace riffle::verify
