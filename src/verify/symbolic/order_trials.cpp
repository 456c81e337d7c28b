#include "verify/symbolic/order_trials.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace riffle::verify::symbolic {
namespace {

constexpr std::size_t most_levels = 5000;  // operations recur once for each
constexpr std::uint64_t roomy_bytes = std::uint64_t{1} << 29U;

constexpr std::uint64_t work_before_other_orders = 128'000'000;
constexpr std::uint64_t growth_between_trials = 4;
constexpr std::uint64_t share_of_a_trial = 12;

std::uint64_t room(const search::Limits& limits) { return std::min(roomy_bytes, limits.memory() / 6); }

struct OutOfBudget {};
struct Outrun {};

}  // namespace

OrderTrials::Attempt::Attempt(OrderTrials& trials, LevelOrder order, OnWork first_on_work)
    : on_work(std::move(first_on_work)),
      forest(order.size(), {[&trials, this] { trials.report(*this); },
                            [&trials](std::uint64_t bytes) { trials.limits_.reserve(bytes); }, room(trials.limits_),
                            trials.pass_.plan->eager ? 1 : room(trials.limits_)}),
      space(trials.pass_, trials.reference_, trials.limits_, std::move(order), forest, trials.initiators_) {}

void OrderTrials::report(Attempt& attempt) {
  limits_.check();
  const diagram::Forest& forest = attempt.forest;
  effort_.work += forest.work() - std::exchange(attempt.reported, forest.work());
  effort_.states = std::max(effort_.states, forest.most_tuples());
  effort_.bytes = forest.bytes();
  on_effort_(effort_);
  attempt.on_work(forest.work());
}

// Returns null if the budget is not enough.
std::unique_ptr<OrderTrials::Attempt> OrderTrials::explore(const LevelOrder& order, std::uint64_t budget) try {
  auto made = std::make_unique<Attempt>(*this, order, [budget](std::uint64_t work) {
    if (work > budget) {
      throw OutOfBudget{};
    }
  });
  made->space.explore();
  return made;
} catch (const OutOfBudget&) {
  return nullptr;
}

void OrderTrials::explore(const std::vector<LevelOrder>& orders) {
  std::unique_ptr<Attempt> winner;
  std::uint64_t next_trial = work_before_other_orders;
  main_.reset();
  main_ = std::make_unique<Attempt>(*this, orders.front(), [&](std::uint64_t work) {
    if (work < next_trial) {
      return;
    }
    next_trial = growth_between_trials * work;
    for (const LevelOrder& order : std::span(orders).subspan(1)) {
      if (winner = explore(order, work / share_of_a_trial); winner) {
        throw Outrun{};
      }
    }
  });
  try {
    main_->space.explore();
  } catch (const Outrun&) {
    main_ = std::move(winner);
  }
  main_->on_work = [](std::uint64_t) {};
}

Space& OrderTrials::explore() {
  for (std::set<ChannelId> channels = sample_channels(reference_, initiators_.sets);;) {
    if (channels.size() + reference_.size() > most_levels) {
      throw NoSymbolicForm{fmt::format("there are more than {} nodes and channels in use", most_levels)};
    }
    std::vector<LevelOrder> orders = level_orders(reference_, channels);
    // So that tests come to every order.
    std::ranges::rotate(orders, orders.begin() + (pass_.plan->eager ? pass_.claims.size() % orders.size() : 0));
    try {
      explore(orders);
      return main_->space;
    } catch (const Unplaced& missing) {
      channels.insert(missing.channels.begin(), missing.channels.end());
    }
  }
}

}  // namespace riffle::verify::symbolic
