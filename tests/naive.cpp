#include "naive.hpp"

#include <algorithm>
#include <functional>
#include <vector>

#include "system/action.hpp"

namespace riffle::testing {
namespace {

using lang::ClaimKind;
using verify::unbounded;

struct Arc {
  system::Action action;
  std::optional<std::size_t> target;
};

struct Vertex {
  const system::State* state = nullptr;
  eval::Snapshot snapshot;
  std::size_t depth = 0;
  std::vector<Arc> arcs;
  bool final = false;
};

using Set = std::vector<bool>;

class Naive {
 public:
  Naive(const verify::Plan& plan, bool time_bounds)
      : stage_(plan.program, plan.settings, instance::open_family(*plan.program, plan.request).next().value().instance,
               time_bounds, search::Limits()) {}

  NaiveResult result;

  bool explore(std::size_t most_states) {
    for (const system::Start& start : stage_.world.starts(stage_.machine.instance().initiators)) {
      if (const eval::Failure* failure = start.failure()) {
        throw eval::Failure(*failure);
      }
      if (const auto number = add(start.state, 0)) {
        starts_.emplace_back(start, *number);
      }
    }
    for (std::size_t at = 0; at < vertices_.size() && vertices_.size() <= most_states; ++at) {
      if (cutoff(lang::Cutoff::Kind::stop, vertices_[at].snapshot)) {
        vertices_[at].arcs.emplace_back();
        continue;
      }
      const std::vector<system::Step> steps = stage_.world.steps(*vertices_[at].state);
      vertices_[at].final = system::is_final(steps);
      for (const system::Step& step : steps) {
        if (step.outcome.failure && !step.throttled) {
          throw eval::Failure(*step.outcome.failure);
        }
        const auto target = step.throttled ? std::nullopt : add(step.next, vertices_[at].depth + 1);
        vertices_[at].arcs.push_back({{step.event, step.outcome}, target});
        result.transitions += target ? 1 : 0;
      }
    }
    result.states = vertices_.size();
    return vertices_.size() <= most_states;
  }

  void judge(std::uint32_t index) {
    const lang::Claim& claim = stage_.program->claims[index];
    bool& violated = result.violated[claim.name];
    for (const eval::Case& what : eval::cases(stage_.machine, index)) {
      if (claim.kind == ClaimKind::message_bound || claim.kind == ClaimKind::time_bound) {
        violated |= breaks_bound(claim, what);
      } else if (claim.kind == ClaimKind::reachable) {
        violated |= std::ranges::count(where(what.condition.value()), true) == 0;
      } else if (const Set bad = offenders(claim.kind, what); std::ranges::count(bad, true) > 0) {
        violated = true;
        const std::size_t depth = vertices_[std::ranges::find(bad, true) - bad.begin()].depth;
        if (claim.kind != ClaimKind::terminates) {
          const std::size_t length = depth + (claim.kind == ClaimKind::step ? 1 : 0);
          std::size_t& shortest = result.shortest.try_emplace(claim.name, length).first->second;
          shortest = std::min(shortest, length);
        }
      }
    }
  }

 private:
  // Whether a cutoff of this kind applies.
  [[nodiscard]] bool cutoff(lang::Cutoff::Kind kind, const eval::Snapshot& state) const {
    for (std::uint32_t i = 0; i < stage_.program->cutoffs.size(); ++i) {
      if (stage_.program->cutoffs[i].kind == kind &&
          eval::test(stage_.machine, eval::cutoff_condition(stage_.machine, i), {&state}) ==
              (kind == lang::Cutoff::Kind::stop)) {
        return true;
      }
    }
    return false;
  }

  std::optional<std::size_t> add(const system::State& state, std::size_t depth) {
    eval::Snapshot snapshot = stage_.world.snapshot(state);
    if (cutoff(lang::Cutoff::Kind::constraint, snapshot)) {
      return {};
    }
    const auto [entry, added] = numbers_.try_emplace(state, vertices_.size());
    if (added) {
      vertices_.push_back({&entry->first, std::move(snapshot), depth});
    }
    return entry->second;
  }

  [[nodiscard]] Set select(const std::function<bool(std::size_t)>& fits) const {
    Set set;
    for (std::size_t at = 0; at < vertices_.size(); ++at) {
      set.push_back(fits(at));
    }
    return set;
  }

  // Gives a vertex the value `to` once one of its arcs fits, until nothing changes.
  [[nodiscard]] Set close(Set set, bool to, const std::function<bool(const Set&, const Vertex&)>& fits) const {
    for (Set before; before != set;) {
      before = set;
      for (std::size_t at = vertices_.size(); at-- > 0;) {
        set[at] = set[at] == to || fits(set, vertices_[at]) ? to : !to;
      }
    }
    return set;
  }

  [[nodiscard]] Set can_reach(Set goal) const {
    return close(std::move(goal), true, [](const Set& set, const Vertex& vertex) {
      return std::ranges::any_of(vertex.arcs, [&](const Arc& arc) { return !arc.target || set[*arc.target]; });
    });
  }

  // The vertices of `within` from which a run can stay there for ever, on arcs that fit.
  [[nodiscard]] Set endless(Set within, const std::function<bool(const Arc&)>& fits) const {
    return close(std::move(within), false, [&](const Set& set, const Vertex& vertex) {
      return std::ranges::none_of(vertex.arcs,
                                  [&](const Arc& arc) { return arc.target && set[*arc.target] && fits(arc); });
    });
  }

  [[nodiscard]] Set where(const eval::Condition& condition) const {
    std::vector<Set> possible;
    for (const eval::Formula& goal : eval::goals(stage_.machine, condition)) {
      const auto did = [&](std::size_t at) {
        return std::ranges::any_of(vertices_[at].arcs, [&](const Arc& arc) { return arc.action.is(goal.did); });
      };
      possible.push_back(can_reach(goal.op == eval::Formula::Op::did ? select(did) : where(goal.condition)));
    }
    return select([&](std::size_t at) {
      std::vector<bool> can(possible.size());
      for (std::size_t goal = 0; goal < can.size(); ++goal) {
        can[goal] = possible[goal][at];
      }
      return eval::test(stage_.machine, condition, {&vertices_[at].snapshot, nullptr, &can});
    });
  }

  // For each vertex, the greatest weight of a path from it that stays in `open` until its last arc.
  [[nodiscard]] std::vector<std::int64_t> longest(const Set& open,
                                                  const std::function<std::int64_t(const Arc&)>& weight) const {
    constexpr std::int64_t far_above_any_test = 150;
    std::vector<std::int64_t> most(vertices_.size());
    for (std::vector<std::int64_t> before; before != most;) {
      before = most;
      for (std::size_t at = vertices_.size(); at-- > 0;) {
        for (const Arc& arc : vertices_[at].arcs) {
          if (open[at] && arc.target) {
            most[at] = std::min(std::max(most[at], weight(arc) + most[*arc.target]), far_above_any_test);
          }
        }
      }
    }
    std::ranges::replace(most, far_above_any_test, unbounded);
    return most;
  }

  [[nodiscard]] Set offenders(ClaimKind kind, const eval::Case& what) const {
    if (kind == ClaimKind::terminates) {
      const auto steps = longest(Set(vertices_.size(), true),
                                 [](const Arc& arc) { return arc.action.kind != system::EventKind::tick; });
      return select([&](std::size_t at) { return steps[at] == unbounded; });
    }
    const eval::Condition& condition = what.condition.value();
    if (kind == ClaimKind::step) {
      return select([&](std::size_t at) {
        return std::ranges::any_of(vertices_[at].arcs, [&](const Arc& arc) {
          return arc.target &&
                 !eval::test(stage_.machine, condition, {&vertices_[at].snapshot, &vertices_[*arc.target].snapshot});
        });
      });
    }
    const Set good = kind == ClaimKind::recoverable ? can_reach(where(condition)) : where(condition);
    const bool finals = kind == ClaimKind::at_end || kind == ClaimKind::no_deadlock;
    return select([&](std::size_t at) { return !good[at] && (!finals || vertices_[at].final); });
  }

  bool breaks_bound(const lang::Claim& claim, const eval::Case& what) {
    const bool timed = claim.kind == ClaimKind::time_bound;
    const bool must_end = timed || what.condition;
    const auto weight = [&](const Arc& arc) -> std::int64_t {
      return timed ? static_cast<int>(arc.action.kind == system::EventKind::tick) : arc.action.messages(what);
    };
    Set open = what.condition ? where(*what.condition) : Set(vertices_.size());
    open.flip();
    const Set stuck = select([&](std::size_t at) { return open[at] && what.condition && vertices_[at].final; });
    const Set loops = endless(open, [&](const Arc& arc) { return must_end || weight(arc) == 0; });
    const auto worst = longest(open, [&](const Arc& arc) {
      return must_end && (stuck[arc.target.value()] || loops[arc.target.value()]) ? 1000 : weight(arc);
    });

    std::vector<std::int64_t> best(vertices_.size(), unbounded);
    for (std::vector<std::int64_t> before; before != best;) {
      before = best;
      for (std::size_t at = vertices_.size(); at-- > 0;) {
        const bool ends = !open[at] || (vertices_[at].final && !what.condition) || (loops[at] && !must_end);
        for (const Arc& arc : vertices_[at].arcs) {
          if (arc.target && best[*arc.target] != unbounded) {
            best[at] = std::min(best[at], weight(arc) + best[*arc.target]);
          }
        }
        best[at] = ends ? 0 : best[at];
      }
    }

    verify::Span span;
    for (const auto& [start, at] : starts_) {
      std::int64_t sent = 0;
      for (eval::NodeId node = 0; node < start.outcomes.size() && !timed; ++node) {
        sent += system::Action({.node = node}, start.outcomes[node]).messages(what);
      }
      span.merge({best[at] == unbounded ? unbounded : sent + best[at],
                  worst[at] == unbounded || stuck[at] ? unbounded : sent + worst[at]});
    }
    result.spans[claim.name].merge(span);
    return (must_end && span.max == unbounded) ||
           (claim.relation != lang::Relation::at_least && span.max > what.limit) ||
           (claim.relation != lang::Relation::at_most && span.min < what.limit);
  }

  verify::Stage stage_;
  std::map<system::State, std::size_t> numbers_;
  std::vector<Vertex> vertices_;
  std::vector<std::pair<system::Start, std::size_t>> starts_;
};

}  // namespace

std::optional<NaiveResult> check_naively(const verify::Plan& plan, bool time_bounds, std::size_t most_states) {
  Naive naive(plan, time_bounds);
  try {
    if (!naive.explore(most_states)) {
      return {};
    }
    for (const verify::Expectation& expected : plan.claims) {
      if ((plan.program->claims[expected.claim].kind == ClaimKind::time_bound) == time_bounds) {
        naive.judge(expected.claim);
      }
    }
  } catch (const eval::Failure&) {
    naive.result.failed = true;
  }
  return naive.result;
}

}  // namespace riffle::testing
