#include "verify/sweep/engines.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "verify/explicit/explicit_engine.hpp"
#include "verify/sweep/symbolic_rival.hpp"

namespace riffle::verify {
namespace {

// The explicit engine has searches below this to itself: some hundredths of a second.
constexpr std::uint64_t work_before_a_race = 20'000'000;

// On two cores, a unit of the symbolic engine's work takes about as long as so many of the explicit one's.
constexpr double exchange_rate = 8;

// The symbolic engine's time for each second of the explicit one's, by how fast it covers states beside that.
double symbolic_share(const SymbolicEffort& own, const Effort& other) {
  const double pace = own.states * other.work / (exchange_rate * own.work * other.states);
  return pace > 0.5 ? 1.4 : pace > 0.05 ? 0.6 : 0.15;
}

// When the explicit engine is out of memory, the other goes on if it has covered more, or else for so much more time.
constexpr double share_when_alone = 3;

// For all initiator sets at once: about what a small search for each would cost.
constexpr double work_for_a_set = 50'000;

struct Overtaken {};

// Runs the engine that the plan names or, by default, both in turns. Turns go by counts of work, so the same one
// answers on every run.
class Portfolio final : public Engine {
 public:
  Portfolio(const Pass& pass, const eval::Instance& instance, search::ThreadPool& pool, const search::Limits& limits)
      : pass_(pass), instance_(instance), pool_(pool), limits_(limits) {
    explicit_.emplace(pass, instance, pool, limits);
  }

  InstanceResult check(std::span<const std::vector<bool>> initiator_sets, const SearchOptions& options) override {
    if (!explicit_) {
      explicit_.emplace(pass_, instance_, pool_, limits_);
    }
    if (options.every_initiator_set) {
      return check_every_set(options);
    }
    if (pass_.plan->engine == EngineKind::explicit_states) {
      return explicit_->check(initiator_sets, options);
    }
    SymbolicRival rival(pass_, instance_, limits_, initiator_sets, options);
    if (pass_.plan->engine == EngineKind::symbolic) {
      rival.run_to_end();
    }
    InstanceResult result = rival.result ? std::move(*rival.result) : race(rival, initiator_sets, options);
    if (!rival.why_not.empty()) {
      result.stats.left_to_explicit.insert(rival.why_not);
    }
    return result;
  }

 private:
  InstanceResult check_every_set(const SearchOptions& options) {
    const std::array extremes{std::vector(instance_.size(), false), std::vector(instance_.size(), true)};
    SymbolicRival rival(pass_, instance_, limits_, extremes, options);
    rival.run_while([&](const SymbolicEffort& own) { return own.work < std::ldexp(work_for_a_set, instance_.size()); });
    return rival.result.value_or(InstanceResult{std::vector<InstanceResult::OnClaim>(pass_.claims.size())});
  }

  // A run that is known to be a shortest one is worth a search of moderate size.
  static bool is_good(const std::optional<InstanceResult>& result) {
    const auto may_be_long = [](const InstanceResult::OnClaim& claim) { return claim.trace && !claim.trace->shortest; };
    return result && !result->stopped &&
           (result->stats.states > affordable_states || std::ranges::none_of(result->claims, may_be_long));
  }

  InstanceResult race(SymbolicRival& rival, std::span<const std::vector<bool>> initiator_sets, SearchOptions options) {
    Effort spent;
    const auto is_within = [&](const SymbolicEffort& own, double share) {
      return exchange_rate * own.work < share * spent.work;
    };
    options.between_levels = [&](const Effort& effort) {
      spent = {std::max(spent.states, effort.states), std::max(spent.work, effort.work)};
      if (spent.work < (pass_.plan->eager ? 0 : work_before_a_race) || rival.is_over()) {
        return;
      }
      rival.run_while([&](const SymbolicEffort& own) {
        return is_within(own, symbolic_share(own, spent)) && own.bytes < limits_.memory() / 3;
      });
      if (getenv("SYM"))
        fprintf(stderr, "race %lu states %luM work t=%.2f\n", spent.states, spent.work / 1000000,
                clock() / 1e6);  // EXPERIMENT
      if (is_good(rival.result)) {
        throw Overtaken{};
      }
      if (rival.is_over()) {
        limits_.recover();
      }
    };
    try {
      InstanceResult result = explicit_->check(initiator_sets, options);
      // A search that is bounded in states will be tried again, with all the memory.
      if (!result.stopped || limits_.met() != search::Limit::memory || !rival.why_not.empty() ||
          options.most_states != SearchOptions().most_states) {
        return result;
      }
      explicit_.reset();
      limits_.recover();
      rival.forget_limit();
      rival.run_while(
          [&](const SymbolicEffort& own) { return own.states > spent.states || is_within(own, share_when_alone); });
      return rival.result && !rival.result->stopped ? std::move(*rival.result) : result;
    } catch (const Overtaken&) {
      explicit_.reset();
      return std::move(*rival.result);
    }
  }

  const Pass& pass_;
  eval::Instance instance_;
  search::ThreadPool& pool_;
  const search::Limits& limits_;
  std::optional<ExplicitEngine> explicit_;
};

}  // namespace

std::unique_ptr<Engine> make_engine(const Pass& pass, const eval::Instance& instance, search::ThreadPool& pool,
                                    const search::Limits& limits) {
  return std::make_unique<Portfolio>(pass, instance, pool, limits);
}

}  // namespace riffle::verify
