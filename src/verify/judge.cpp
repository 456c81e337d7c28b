#include "verify/judge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <new>
#include <utility>

#include "search/components.hpp"
#include "verify/bounds.hpp"
#include "verify/soundness.hpp"
#include "verify/time_locks.hpp"

namespace riffle::verify {
namespace {

using lang::ClaimKind;

// Reduction is tried beside the full search, for a small share of its time, and takes over only where it wins by far
// more than its states cost. All of this goes by counts, so the choice is the same on every run.
constexpr std::uint64_t transitions_before_trying = 20'000;
constexpr std::uint64_t transitions_for_each_call = 300;
constexpr std::uint64_t calls_when_expected_to_pay = 1'000'000;
constexpr std::uint64_t least_gain = 12;

// After an unexpected violation, a search this large with a channel this long is taken to be endless.
constexpr std::uint64_t hopeless_states = 3'000'000;
constexpr std::size_t hopeless_queue = 12;

constexpr const char* partial_order = "partial-order reduction";

// Finite runs that violate a formula are looked for each time that the search has grown so much.
constexpr std::uint64_t states_before_looking = 20'000;
constexpr std::uint64_t growth_between_looks = 4;

}  // namespace

void Survey::merge(const Survey& other) {
  states += other.states;
  transitions += other.transitions;
  cut |= other.cut;
  reduced |= other.reduced;
  notes.insert(other.notes.begin(), other.notes.end());
  unread.insert(other.unread.begin(), other.unread.end());
  for (const auto& [claim, seen] : other.exercise) {
    note(claim, seen);
  }
  reached.resize(std::max(reached.size(), other.reached.size()));
  for (std::size_t point = 0; point < other.reached.size(); ++point) {
    reached[point] = reached[point] || other.reached[point];
  }
}

// Returns false if a start fails.
bool Judge::prepare(std::span<const std::vector<bool>> initiator_sets, const Terms& terms, Ruling& ruling) {
  initiator_sets_ = initiator_sets;
  space_.starts.clear();
  for (const std::vector<bool>& initiators : initiator_sets) {
    if (space_.starts.emplace_back(space_.world, initiators).first_failing() != nullptr) {
      ruling.failed = true;
      if (terms.counterexamples) {
        const auto show = [&](Walker& walker) {
          walker.trace.start = *walker.trace.stage->world.starts(initiators).first_failing();
        };
        ruling.failure = trace(runtime_claim, show, ruling);
      }
      return false;
    }
  }
  return true;
}

// Everything would hold of an instance without a state.
void Judge::require_initial_states() {
  const std::span<const StateId> initial = space_.explorer.initial();
  for (std::size_t set = 0, first = 0; set < initiator_sets_.size(); first += space_.starts[set++].size()) {
    if (std::ranges::all_of(initial.subspan(first, space_.starts[set].size()),
                            [](StateId at) { return at == no_state; })) {
      eval::Instance instance = space_.machine.instance();
      instance.initiators = initiator_sets_[set];
      throw lang::Error(space_.pass.plan->where,
                        fmt::format("there is no initial state on {}", instance::describe(instance)),
                        "a constraint, or a choice from nothing, rules them all out");
    }
  }
}

// Whether a reduced search gets as deep as the full one is, with far fewer states.
bool Judge::reduction_pays(std::size_t depth) {
  const std::uint64_t allowed = space_.explorer.states() / least_gain;
  search::Explorer explorer(space_.tables, space_.team, space_.limits);
  Lookouts lookouts(space_, &*prospects_);
  search::Search trial = space_.new_search();
  lookouts.attend(trial);
  trial.go_on = [&](std::size_t reached) { return reached < depth && explorer.states() <= allowed; };
  explorer.run(std::move(trial));
  return explorer.states() <= allowed;
}

bool Judge::violated(const Lookouts& lookouts, std::uint32_t claim) const {
  return lookouts.violated(claim) ||
         std::ranges::any_of(broken_, [&](std::size_t index) { return space_.obligations[index].claim == claim; });
}

bool Judge::nothing_left(const Lookouts& lookouts) const {
  const auto decided = [&](std::uint32_t claim) { return violated(lookouts, claim); };
  return lookouts.failed() || (!space_.pass.plan->expected_states && std::ranges::all_of(space_.pass.claims, decided) &&
                               !space_.pass.claims.empty());
}

void Judge::give_up_if_hopeless(const Lookouts& lookouts) const {
  const auto surprising = [&](const Expectation& expected) {
    return expected.verdict != Verdict::violated && violated(lookouts, expected.claim);
  };
  if (space_.explorer.states() > hopeless_states && std::ranges::any_of(space_.pass.plan->claims, surprising) &&
      space_.tables.fields().longest_queue() >= hopeless_queue) {
    throw search::Stopped("the search was given up after a violation, since it may be endless (--keep-going goes on)");
  }
}

void Judge::gather(Lookouts& lookouts, std::size_t depth) {
  if (translation_) {
    level_ = depth;
    std::erase_if(open_, [&](std::uint32_t claim) { return lookouts.violated(claim); });
  }
  lookouts.gather(depth);
}

void Judge::look_for_bad_prefixes(std::size_t depth) {
  space_.explorer.link_graph();
  Findings findings(space_.obligations.size());
  find_bad_prefixes(space_, translation_, depth, findings);
  for (std::size_t index = 0; index < findings.size(); ++index) {
    if (findings[index].violated) {
      broken_.insert(index);
    }
  }
}

Judge::Ending Judge::search(Lookouts& lookouts, const Terms& terms, bool try_reducing) {
  search::Explorer& explorer = space_.explorer;
  search::Search search = space_.new_search();
  lookouts.attend(search);
  search.records = space_.needs_graph;
  search.small = space_.pass.plan->eager ? 0 : search.small;
  search.may_forget =
      !terms.keep_states && space_.graded_suffices ? search::Search::Forget::states : search::Search::Forget::index;
  if (terms.progress != nullptr) {
    search.on_progress = [&](std::uint64_t states) {
      terms.progress->states.fetch_add(states, std::memory_order_relaxed);
    };
  }
  Ending ending = Ending::finished;
  std::uint64_t next_try = transitions_before_trying;
  unsigned trials = 0;
  std::uint64_t states_before = 1;
  std::uint64_t next_look = space_.pass.plan->eager ? 0 : states_before_looking;
  broken_.clear();
  open_ = {space_.pass.claims.begin(), space_.pass.claims.end()};
  search.go_on = [&](std::size_t depth) {
    gather(lookouts, depth);
    if (explorer.states() >= next_look && !nothing_left(lookouts) && has_bad_prefixes(translation_)) {
      next_look = growth_between_looks * explorer.states();
      look_for_bad_prefixes(depth);
    }
    if (nothing_left(lookouts)) {
      ending = Ending::decided;
      return false;
    }
    if (explorer.states() > terms.most_states) {
      throw Outgrown{};
    }
    if (!terms.keep_going) {
      give_up_if_hopeless(lookouts);
    }
    if (!try_reducing) {
      return true;
    }
    // While each level is several times the last, the search is sure to cost far more than it has so far.
    const std::uint64_t growth = explorer.states() / std::exchange(states_before, explorer.states());
    const std::uint64_t calls = explorer.transitions() / transitions_for_each_call * growth * growth * growth;
    if (explorer.transitions() >= next_try && prospects_->grow(calls)) {
      ending = reduction_pays(depth) ? Ending::worth_reducing : Ending::finished;
      next_try = explorer.transitions() << (2 * ++trials);
    }
    return ending == Ending::finished;
  };
  const search::Explorer::End end = explorer.run(std::move(search));
  if (end == search::Explorer::End::finished) {
    gather(lookouts, explorer.depth());
  }
  return end == search::Explorer::End::forgot_too_soon ? Ending::forgot_too_soon : ending;
}

// Returns false if the graph, being reduced, is not enough.
bool Judge::analyse(Findings& findings, bool reduced) {
  const auto counts = [](const Obligation& obligation) { return obligation.kind == ClaimKind::message_bound; };
  if (reduced && std::ranges::any_of(space_.obligations, counts) &&
      !search::on_cycles(space_.graph(), space_.limits, search::no_states, search::all_edges, search::all_edges)
           .empty()) {
    return false;
  }
  const Futures futures(space_, Futures::Extent::whole);
  futures.conclude(findings);
  conclude_termination(space_, findings);
  conclude_bounds(space_, futures, findings);
  conclude_liveness(space_, futures, translation_, findings);
  if (const std::optional<std::string> lock = find_time_lock(space_)) {
    for (Finding& finding : findings) {
      finding.doubt = *lock;
    }
  }
  return true;
}

// What the part of the graph that was searched can show. A run-time error does not count if all claims are violated
// before its level, for then a search that had looked sooner would not have come to it.
void Judge::conclude_unfinished(Findings& findings, Ruling& ruling) try {
  if (!has_bad_prefixes(translation_)) {
    return;
  }
  find_bad_prefixes(space_, translation_, space_.explorer.depth() - 1, findings);
  for (std::size_t index = 0; index < findings.size(); ++index) {
    if (space_.obligations[index].kind == ClaimKind::ltl && findings[index].violated && findings[index].rank < level_) {
      open_.erase(space_.obligations[index].claim);
    }
  }
  ruling.failed = ruling.failed && (!open_.empty() || space_.pass.plan->expected_states);
} catch (const Unevaluable&) {
  if (!ruling.failed) {
    throw;
  }
}

// What a finished search says against a claim that it has not found violated.
void Judge::qualify(Findings& findings, const Lookouts& lookouts) {
  for (std::size_t index = 0; index < findings.size(); ++index) {
    const ClaimKind kind = space_.obligations[index].kind;
    const lang::Demand demand = lang::traits_of(kind).demand;
    if (kind == ClaimKind::terminates && space_.explorer.any_cut()) {
      findings[index].doubt = run_is_cut;
    } else if (demand == lang::Demand::final_states) {
      findings[index].has_subject = lookouts.met_final_state();
    } else if (demand == lang::Demand::every_step) {
      findings[index].has_subject = space_.explorer.transitions() > 0;
    }
  }
}

Trace Judge::trace(std::uint32_t claim, const std::function<void(Walker&)>& show, const Ruling& ruling) {
  Walker walker(space_, initiator_sets_[0]);
  walker.trace.claim = claim;
  walker.trace.shortest = !ruling.survey.reduced;
  show(walker);
  return std::move(walker.trace);
}

void Judge::pronounce(const Findings& findings, const Terms& terms, Ruling& ruling) {
  const eval::Instance& instance = space_.machine.instance();
  std::size_t index = 0;
  for (std::size_t position = 0; position < ruling.claims.size(); ++position) {
    const std::uint32_t claim = space_.pass.claims[position];
    const lang::Claim& stated = space_.pass.program->claims[claim];
    const int key = stated.uses_diameter ? instance.topology->diameter : static_cast<int>(instance.size());
    Ruling::OnClaim& result = ruling.claims[position];
    // Violations first, then the shortest or, among witnesses of a bound, the worst.
    const auto order = [&](std::size_t at) {
      const Finding& finding = findings[at];
      return std::tuple(!finding.violated, finding.rank,
                        finding.span && !finding.violated ? -finding.span->strain(stated.relation) : 0);
    };
    std::optional<std::size_t> shown;
    for (; index < findings.size() && space_.obligations[index].claim == claim; ++index) {
      result.violated |= findings[index].violated;
      result.doubt = result.doubt.empty() ? findings[index].doubt : result.doubt;
      ruling.survey.note(claim, exercise_of(space_.obligations[index].what, findings[index].has_subject));
      if (const std::optional<Span>& span = findings[index].span) {
        result.table[{key, space_.obligations[index].what.limit}].merge(*span);
      }
      shown = shown && order(*shown) <= order(index) ? shown : index;
    }
    if (!shown || ruling.stopped || space_.explorer.forgot() ||
        !(result.violated ? terms.counterexamples : terms.witnesses && findings[*shown].show)) {
      continue;
    }
    const auto nowhere = [](Walker& walker) { walker.begin_at(0); };
    result.trace = trace(claim, findings[*shown].show ? findings[*shown].show : nowhere, ruling);
    result.trace->case_index = space_.obligations[*shown].case_index;
    result.trace->witness = !result.violated;
  }
}

Ruling Judge::rule(std::span<const std::vector<bool>> initiator_sets, const Terms& terms) {
  Ruling ruling{std::vector<Ruling::OnClaim>(space_.pass.claims.size())};
  if (!prepare(initiator_sets, terms, ruling)) {
    return ruling;
  }
  translation_ = translate(space_);
  const std::optional<std::string> obstacle = terms.reduce ? why_not_partial_order(space_) : std::nullopt;
  const bool may_reduce = terms.reduce && !obstacle;
  if (obstacle) {
    ruling.survey.notes.insert(
        fmt::format("no {}{}: {}", partial_order, space_.pass.with_clock ? " for time bounds" : "", *obstacle));
  } else if (may_reduce) {
    if (!prospects_) {
      prospects_.emplace(space_.world, space_.limits);
    }
    for (system::Starts& starts : space_.starts) {
      prospects_->seed(starts);
    }
  }

  Findings findings(space_.obligations.size());
  std::optional<Lookouts> lookouts;
  bool& reduced = ruling.survey.reduced;
  const auto stop = [&](const std::string& why) {
    const std::string growth = space_.tables.fields().describe_growth();
    ruling.stopped = growth.empty() ? why : fmt::format("{}; what grew most is {}", why, growth);
  };
  try {
    reduced =
        may_reduce && (terms.reduce_at_once || space_.pass.plan->eager) && prospects_->grow(calls_when_expected_to_pay);
    for (bool try_reducing = may_reduce && !reduced;;) {
      lookouts.emplace(space_, reduced ? &*prospects_ : nullptr);
      const Ending ending = search(*lookouts, terms, try_reducing);
      if (ending == Ending::worth_reducing) {
        reduced = true;
        try_reducing = false;
      }
      if (ending == Ending::worth_reducing || ending == Ending::forgot_too_soon) {
        continue;
      }
      ruling.failed = lookouts->failed();
      if (!ruling.failed) {
        require_initial_states();
      }
      lookouts->conclude(findings, ending == Ending::finished && !ruling.failed);
      if (ruling.failed || ending == Ending::decided) {
        conclude_unfinished(findings, ruling);
        break;
      }
      if (!space_.needs_graph || space_.explorer.forgot() || analyse(findings, reduced)) {
        qualify(findings, *lookouts);
        break;
      }
      reduced = false;
      findings.assign(findings.size(), {});
      ruling.survey.notes.insert(fmt::format("no {} where runs are endless: it could change a bound", partial_order));
    }
    if (ruling.failed && terms.counterexamples && !space_.explorer.forgot()) {
      ruling.failure = trace(runtime_claim, [&](Walker& walker) { lookouts->show_failure(walker); }, ruling);
    }
    ruling.survey.cut = space_.explorer.any_cut();
  } catch (const Unevaluable& error) {
    ruling.failed = true;
    if (terms.counterexamples) {
      ruling.failure = trace(runtime_claim, [&](Walker& walker) { walker.reach(error.where); }, ruling);
    }
  } catch (const search::Stopped& limit) {
    stop(limit.what());
  } catch (const std::bad_alloc&) {
    stop(search::no_more_memory);
  }
  ruling.survey.states = space_.explorer.states();
  ruling.survey.transitions = space_.explorer.transitions();
  ruling.survey.reached = space_.coverage.all();
  if (lookouts) {
    ruling.survey.unread = lookouts->unread();
    if (ruling.stopped) {
      lookouts->conclude(findings, false);
      for (const std::size_t index : broken_) {
        findings[index].violated = true;
      }
    }
  }
  if (reduced) {
    ruling.survey.notes.insert(partial_order);
  }
  try {
    pronounce(findings, terms, ruling);
  } catch (const search::Stopped&) {  // the verdicts stand without their traces
    pronounce(findings, {}, ruling);
  }
  return ruling;
}

}  // namespace riffle::verify
