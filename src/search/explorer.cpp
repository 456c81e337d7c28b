#include "search/explorer.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <numeric>
#include <utility>

#include "search/store.hpp"
#include "search/successors.hpp"

namespace riffle::search {
namespace {

using system::label_cut;
using system::label_watched;

// Large enough to hide the latency of memory, small enough for a batch's steps to stay in the cache.
constexpr std::size_t batch_size = 128;

// Waking the team costs about as much as exploring this many states.
constexpr std::size_t worth_sharing = 2048;

// The edges of consecutive states.
struct Recorded {
  std::span<const StateId> sources;
  const std::uint32_t* ends;
  const Edge* edges;
};

struct alignas(64) Worker {
  Worker(system::Rules& rules, BitOwners& owners, std::size_t words) : successors(rules, owners, words) {}

  Successors successors;
  std::vector<Word> states;
  std::vector<Word> scratch;
  std::vector<std::uint32_t> ends;   // of each source's stretch, once steps are grouped by source
  std::vector<std::uint32_t> order;  // the steps, so grouped
  std::vector<Label> labels;
  std::vector<Word> cut;  // label and source of each step that leads nowhere
  std::vector<Edge> edges;
};

// What one thread has done in one search.
struct alignas(64) Share {
  std::vector<StateId> queue;  // taken from the level; the batch is at its front
  std::size_t done = 0;
  std::vector<Range> found;
  std::vector<StateId> stopped;
  std::vector<Recorded> recorded;
  std::uint64_t transitions = 0;
  std::size_t wanted = 0;  // room that the store lacked
  bool too_wide = false;
  bool layered = true;
  bool any_cut = false;
};

}  // namespace

struct Explorer::Workers {
  Workers(system::Rules& rules, Team& team, const Limits& limits) : rules(rules), team(team), limits(limits) {
    resize(std::max<std::size_t>(2, rules.signature().fields / word_bits));
  }

  void resize(std::size_t new_words) {
    if (new_words > Store::most_words) {
      throw Stopped("a state needs more than 4,096 bytes");
    }
    words = new_words;
    each.clear();

    for (unsigned member = 0; member < team.size(); ++member) {
      each.emplace_back(rules, owners, words);
    }
  }

  system::Rules& rules;
  Team& team;
  const Limits& limits;
  BitOwners owners;
  std::size_t words = 0;
  std::deque<Worker> each;
};

class Explorer::Run {
 public:
  Run(Workers& workers, Search search)
      : store(std::make_unique<Store>(workers.limits, workers.team.size())),
        shares(workers.team.size()),
        workers_(workers),
        search_(std::move(search)) {
    graph.storage = std::make_unique<Arena>(workers.limits);
    store->rebuild(search_.initial.size() + 1, workers_.words, workers_.team);
  }

  End explore() {
    while (!add_initial()) {
      make_room();
    }
    bool by_levels = false;
    for (std::size_t previous = 1; close_level(); previous = std::exchange(level_size_, 0)) {
      if (!search_.go_on(depth++)) {
        return End::told_to_stop;
      }
      by_levels = by_levels ||
                  ((search_.may_forget || search_.records) && store->size() > search_.small && workers_.rules.graded());
      if (by_levels) {
        leave_level(previous);
      }
      expand(level_);
      if (by_levels && !workers_.rules.graded()) {
        return End::forgot_too_soon;
      }
    }
    if (search_.records) {
      link_edges();
    }
    return End::finished;
  }

  void expand(std::span<const Range> ranges) {
    std::atomic<std::size_t> next = 0;
    const auto work = [&](unsigned member) {
      Share& share = shares[member];
      workers_.each[member].successors.layout().catch_up();
      while (!pause_.load(std::memory_order_relaxed)) {
        if (share.done == share.queue.size() && !take(ranges, next, share)) {
          return;
        }
        const auto batch =
            std::span(share.queue).subspan(share.done, std::min(batch_size, share.queue.size() - share.done));
        if (expand_batch(member, batch)) {
          share.done += batch.size();
        } else {
          pause_ = true;
        }
      }
    };
    std::size_t size = 0;
    for (const Range& range : ranges) {
      size += range.last - range.first;
    }
    hints_ = size > batch_size ? workers_.rules.hints() : std::span<const system::Hint>();
    for (;; make_room()) {
      pause_ = false;
      if (size < worth_sharing) {
        work(0);
      } else {
        workers_.team.run(work);
      }
      if (!pause_) {
        return;
      }
    }
  }

  std::unique_ptr<Store> store;
  std::unique_ptr<Store> sources;  // the level being explored, once earlier ones are forgotten
  std::uint64_t forgotten = 0;
  std::size_t depth = 0;
  std::vector<Share> shares;
  std::vector<StateId> initial;
  Graph graph;
  const std::function<void(StateId, std::span<const Edge>)>* visit = nullptr;  // set while revisiting

 private:
  // Gives the next level a table of its own, with room for the growth that the last one had.
  void leave_level(std::size_t previous_size) {
    const std::size_t expected = std::min(4 * level_size_, level_size_ * level_size_ / previous_size);
    const std::size_t room = expected + (expected / 2) + (shares.size() * std::min(batch_size, level_size_) * 16);
    if (!search_.may_forget) {
      store->retire(room, workers_.words, workers_.team);
      return;
    }
    if (!sources) {
      sources = std::make_unique<Store>(workers_.limits, workers_.team.size());
      search_.records = false;
      graph = {};
    }
    forgotten += store->size();
    store.swap(sources);
    store->clear(room, workers_.words, workers_.team);
  }

  bool take(std::span<const Range> ranges, std::atomic<std::size_t>& next, Share& share) const {
    share.queue.clear();
    share.done = 0;
    for (std::size_t at = 0; share.queue.size() < batch_size && (at = next++) < ranges.size();) {
      const std::size_t known = share.queue.size();
      share.queue.resize(known + ranges[at].last - ranges[at].first);
      std::iota(share.queue.begin() + static_cast<std::ptrdiff_t>(known), share.queue.end(), ranges[at].first);
    }
    if (!stopped_.empty()) {
      std::erase_if(share.queue, [&](StateId state) { return state < stopped_.size() && stopped_[state]; });
      if (share.queue.empty() && next < ranges.size()) {
        return true;
      }
    }
    return !share.queue.empty();
  }

  void make_room() {
    std::size_t wanted = 0;
    bool too_wide = false;
    for (Share& share : shares) {
      wanted += std::exchange(share.wanted, 0);
      too_wide |= std::exchange(share.too_wide, false);
    }
    if (too_wide) {
      workers_.resize(workers_.words + 1 + (workers_.words / 8));
    }
    store->rebuild(wanted, workers_.words, workers_.team);
    if (sources) {
      sources->widen(workers_.words);
    }
  }

  bool add_initial() {
    const std::size_t width = workers_.words;
    Layout& layout = workers_.each[0].successors.layout();
    Steps& steps = workers_.each[0].successors.steps();
    layout.catch_up();
    steps.resize(0);
    steps.make_room(search_.initial.size(), width);
    for (std::uint32_t i = 0; i < search_.initial.size(); ++i) {
      Word* state = steps.state(steps.size(), width);
      std::fill_n(state, width, 0);
      state[width] = (Word{i} << 32U) | label_watched;
      try {
        for (FieldId field = 0; field < search_.initial[i].size(); ++field) {
          layout.flip(state, field, search_.initial[i][field]);
        }
      } catch (const TooWide&) {
        shares[0].too_wide = true;
        return false;
      }
      const bool admitted = !search_.filters || search_.observers[0]->admits(no_state, {&layout, state});
      steps.resize(steps.size() + (admitted ? 1 : 0));
      shares[0].any_cut |= !admitted;
    }
    if (!insert(0, width)) {
      return false;
    }
    initial.assign(search_.initial.size(), no_state);
    for (std::size_t step = 0; step < steps.size(); ++step) {
      initial[steps.source(step, width)] = store->writer(0).targets[step];
    }
    return true;
  }

  bool close_level() {
    level_.clear();
    if (sources) {
      stopped_.clear();
    }
    for (Share& share : shares) {
      level_.insert(level_.end(), share.found.begin(), share.found.end());
      share.found.clear();
      for (const StateId state : share.stopped) {
        stopped_.resize(std::max(stopped_.size(), std::size_t{state} + 1));
        stopped_[state] = true;
        share.any_cut = true;
      }
      share.stopped.clear();
    }
    // Neighbours in the store have many successors in common, so they are best explored at about the same time.
    std::ranges::sort(level_, {}, &Range::first);
    for (const Range& range : level_) {
      store->close(range);
      level_size_ += range.last - range.first;
    }
    if (!level_.empty() && !sources) {
      graph.levels.add(level_);
    }
    return !level_.empty();
  }

  // Has no lasting effect unless it returns true.
  bool expand_batch(unsigned member, std::span<const StateId> batch) {
    workers_.limits.check();
    Worker& worker = workers_.each[member];
    Observer& observer = *search_.observers[member];
    const std::size_t width = workers_.words;
    worker.states.resize(batch.size() * width);
    with_width(width, [&](auto fixed) {
      const Store& from = sources ? *sources : *store;
      for (Word* into = worker.states.data(); const StateId state : batch) {
        from.load(state, std::exchange(into, into + fixed), fixed);
      }
    });
    try {
      worker.successors.generate(worker.states.data(), static_cast<std::uint32_t>(batch.size()), hints_);
    } catch (const TooWide&) {
      shares[member].too_wide = true;
      return false;
    }
    worker.cut.clear();
    if (search_.reduces) {
      reduce(worker, observer, batch.size());
    }
    if (search_.reduces || search_.filters || search_.watches_steps || worker.successors.any_cut()) {
      sift(member, batch);
    }
    if (!insert(member, width)) {
      return false;
    }
    if (visit != nullptr || search_.records) {
      record(member, batch);
    }
    if (visit == nullptr) {
      shares[member].transitions += worker.successors.steps().size();
      search_.on_progress(batch.size());
      for (std::uint32_t source = 0; source < batch.size(); ++source) {
        if (worker.successors.is_final(source)) {
          observer.on_final(batch[source], {&worker.successors.layout(), &worker.states[source * width]});
        }
      }
    }
    return true;
  }

  // A counting sort by source: place(item, position) for each item. Leaves in `ends` where each source's items end.
  static void group(std::vector<std::uint32_t>& ends, std::size_t sources, std::size_t items, const auto& source_of,
                    const auto& place) {
    ends.assign(sources + 1, 0);
    for (std::size_t item = 0; item < items; ++item) {
      ++ends[source_of(item) + 1];
    }
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    for (std::size_t item = 0; item < items; ++item) {
      place(item, ends[source_of(item)]++);
    }
  }

  // Clears the label of each step that the observer does without.
  void reduce(Worker& worker, Observer& observer, std::size_t sources) const {
    const std::size_t width = workers_.words;
    Steps& steps = worker.successors.steps();
    worker.order.resize(steps.size());
    worker.labels.resize(steps.size());
    group(
        worker.ends, sources, steps.size(), [&](std::size_t step) { return steps.source(step, width); },
        [&](std::size_t step, std::uint32_t position) {
          worker.order[position] = static_cast<std::uint32_t>(step);
          worker.labels[position] = steps.label(step, width);
        });
    for (std::uint32_t source = 0, first = 0; source < sources; first = worker.ends[source++]) {
      observer.reduce({&worker.successors.layout(), &worker.states[source * width]},
                      std::span(worker.labels).subspan(first, worker.ends[source] - first));
    }
    for (std::size_t position = 0; position < steps.size(); ++position) {
      if (worker.labels[position] == 0) {
        steps.state(worker.order[position], width)[width] = 0;
      }
    }
  }

  // Keeps only the steps that lead to a state.
  void sift(unsigned member, std::span<const StateId> batch) {
    const std::size_t width = workers_.words;
    Worker& worker = workers_.each[member];
    Observer& observer = *search_.observers[member];
    Steps& steps = worker.successors.steps();
    const Layout* layout = &worker.successors.layout();
    std::size_t kept = 0;
    for (std::size_t step = 0; step < steps.size(); ++step) {
      const Label label = steps.label(step, width);
      const std::uint32_t source = steps.source(step, width);
      const Word* target = steps.state(step, width);
      if (label == 0) {
        continue;
      }
      if ((label & system::label_failed) != 0) {
        observer.on_failure(batch[source]);
      }
      if ((label & label_cut) != 0 ||
          (search_.filters && (label & label_watched) != 0 && !observer.admits(batch[source], {layout, target}))) {
        worker.cut.push_back(target[width] | label_cut);
        shares[member].any_cut |= (label & system::label_failed) == 0;
        continue;
      }
      if (search_.watches_steps) {
        observer.on_step(batch[source], {layout, &worker.states[source * width]}, {layout, target});
      }
      if (kept++ != step) {
        std::copy_n(target, width + 1, steps.state(kept - 1, width));
      }
    }
    steps.resize(kept);
  }

  bool insert(unsigned member, std::size_t width) {
    Share& share = shares[member];
    Store::Writer& writer = store->writer(member);
    Steps& steps = workers_.each[member].successors.steps();
    const Layout& layout = workers_.each[member].successors.layout();
    const bool true_targets = visit != nullptr || search_.records || initial.empty();
    if (!store->insert(steps, steps.size(), layout, writer, true_targets)) {
      share.wanted = steps.size() * shares.size();
      return false;
    }
    for (const std::uint32_t step : writer.novel) {
      const StateId state = writer.targets[step];
      if (share.found.empty() || share.found.back().last != state || state % Store::chunk_size == 0) {
        share.found.push_back({state, state});
      }
      ++share.found.back().last;
      if ((steps.label(step, width) & label_watched) != 0 &&
          !search_.observers[member]->on_state(state, {&layout, steps.state(step, width)})) {
        share.stopped.push_back(state);
      }
    }
    return true;
  }

  template <class T>
  T* keep(std::span<const T> items) {
    auto* copy = reinterpret_cast<T*>(graph.storage->take(items.size_bytes()));
    std::ranges::copy(items, copy);
    return copy;
  }

  void record(unsigned member, std::span<const StateId> batch) {
    Worker& worker = workers_.each[member];
    Share& share = shares[member];
    Steps& steps = worker.successors.steps();
    const std::size_t count = steps.size();
    const StateId* targets = store->writer(member).targets.data();
    worker.edges.resize(count + worker.cut.size());
    with_width(workers_.words, [&](auto width) {
      const auto word = [&](std::size_t i) { return i < count ? steps.state(i, width)[width] : worker.cut[i - count]; };
      group(
          worker.ends, batch.size(), worker.edges.size(), [&](std::size_t i) { return word(i) >> 32U; },
          [&](std::size_t i, std::uint32_t position) {
            worker.edges[position] = {i < count ? targets[i] : no_state, static_cast<Label>(word(i))};
          });
    });
    if (visit != nullptr) {
      for (std::uint32_t source = 0, first = 0; source < batch.size(); first = worker.ends[source++]) {
        (*visit)(batch[source], std::span(worker.edges).subspan(first, worker.ends[source] - first));
      }
      return;
    }
    share.layered =
        share.layered && std::none_of(targets, targets + count, [&](StateId at) { return store->is_closed(at); });
    share.recorded.push_back({{keep(batch), batch.size()}, keep<std::uint32_t>(worker.ends), keep<Edge>(worker.edges)});
  }

  void link_edges() {
    static constexpr Edge unexplored{no_state, label_cut};
    graph.edges = {store->number_bound(), workers_.limits};
    const auto link = [&](unsigned member) {
      for (const Recorded& batch : shares[member].recorded) {
        for (std::uint32_t source = 0, first = 0; source < batch.sources.size(); first = batch.ends[source++]) {
          graph.edges[batch.sources[source]] = {batch.edges + first, batch.edges + batch.ends[source]};
        }
      }
    };
    if (shares.size() > 1 && !shares[1].recorded.empty()) {
      workers_.team.run(link);
    } else {
      for (unsigned member = 0; member < shares.size(); ++member) {
        link(member);
      }
    }
    for (StateId state = 0; state < stopped_.size(); ++state) {
      if (stopped_[state]) {
        graph.edges[state] = {&unexplored, 1};
      }
    }
    graph.layered = std::ranges::all_of(shares, &Share::layered);
  }

  Workers& workers_;
  Search search_;
  std::atomic<bool> pause_ = false;
  std::span<const system::Hint> hints_;
  std::vector<Range> level_;
  std::size_t level_size_ = 0;
  std::vector<bool> stopped_;
};

Explorer::Explorer(system::Rules& rules, Team& team, const Limits& limits)
    : workers_(std::make_unique<Workers>(rules, team, limits)) {}

Explorer::~Explorer() = default;

Explorer::End Explorer::run(Search search) {
  run_.reset();
  run_ = std::make_unique<Run>(*workers_, std::move(search));
  const End end = run_->explore();
  for (Worker& worker : workers_->each) {
    worker.successors.layout().catch_up();
  }
  return end;
}

std::uint64_t Explorer::states() const { return run_ ? run_->forgotten + run_->store->size() : 0; }
std::size_t Explorer::depth() const { return run_->depth; }
bool Explorer::forgot() const { return run_ && run_->sources; }

std::uint64_t Explorer::transitions() const {
  const auto add = [](std::uint64_t sum, const Share& share) { return sum + share.transitions; };
  return run_ ? std::accumulate(run_->shares.begin(), run_->shares.end(), std::uint64_t{0}, add) : 0;
}

bool Explorer::any_cut() const { return std::ranges::any_of(run_->shares, &Share::any_cut); }
const std::vector<StateId>& Explorer::initial() const { return run_->initial; }
const Graph& Explorer::graph() const { return run_->graph; }
std::size_t Explorer::number_bound() const { return run_->store->number_bound(); }

Packed Explorer::state(StateId number, unsigned member) {
  Worker& worker = workers_->each[member];
  worker.scratch.resize(workers_->words);
  run_->store->load(number, worker.scratch.data(), workers_->words);
  return {&worker.successors.layout(), worker.scratch.data()};
}

void Explorer::revisit(std::span<const Range> states,
                       const std::function<void(StateId, std::span<const Edge>)>& visit) {
  run_->visit = &visit;
  run_->expand(states);
}

}  // namespace riffle::search
