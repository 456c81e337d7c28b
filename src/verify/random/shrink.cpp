// Zeller and Hildebrandt's delta debugging. A step is replayed by what it is, not by where it leads, and is passed over
// if it can no longer happen. So a step that goes takes along all that depended on it.
#include "verify/random/shrink.hpp"

#include <algorithm>
#include <bit>
#include <map>

namespace riffle::verify::random {
namespace {

using system::Step;

constexpr std::uint64_t most_work = 6'000'000;  // fields of the states that are made

// How like the wanted step another is; 0 if it is of another kind or node.
int likeness(const Step& wanted, const Step& other) {
  const system::Event& a = wanted.event;
  const system::Event& b = other.event;
  if (other.throttled || a.kind != b.kind || a.node != b.node || a.channel != b.channel || a.crash != b.crash ||
      wanted.outcome.name != other.outcome.name || wanted.arrives() != other.arrives()) {
    return 0;
  }
  const auto& choices = wanted.outcome.choices;
  return 1 + (a.message == b.message ? 8 : 0) +
         (std::ranges::equal(choices, other.outcome.choices, {}, &eval::Typed::value, &eval::Typed::value) ? 4 : 0) +
         (wanted.outcome.sends == other.outcome.sends ? 2 : 0) + (a.position == b.position ? 1 : 0);
}

class Shrinker {
 public:
  Shrinker(Trace trace, const std::function<bool(const Trace&)>& shows,
           const std::function<std::uint64_t()>& other_work)
      : best_(std::move(trace)), shows_(shows), other_work_(other_work), work_(-other_work()) {}

  Trace run() && {
    for (std::size_t before = 0; std::exchange(before, size()) != size();) {
      for (std::size_t chunk = std::bit_floor(size()); chunk > 0; chunk /= 2) {
        for (std::size_t first = size() / chunk * chunk + chunk; first > 0;) {
          first -= chunk;
          try_without(first, [&](std::size_t at) { return at < first + chunk; });
        }
      }
      for (std::size_t first = 0; before == size() && first < size(); ++first) {
        for (std::size_t second = first + 1; second < size(); ++second) {
          try_without(first, [&](std::size_t at) { return at == first || at == second; });
        }
      }
    }
    return std::move(best_);
  }

 private:
  [[nodiscard]] std::size_t size() const { return best_.steps.size(); }

  void try_without(std::size_t first, const std::function<bool(std::size_t)>& dropped) {
    if (first >= size() || work_ + other_work_() > most_work) {
      return;
    }
    Trace tried{.reference_model = best_.reference_model,
                .claim = best_.claim,
                .case_index = best_.case_index,
                .shortest = false,
                .start = best_.start,
                .steps = {best_.steps.begin(), best_.steps.begin() + static_cast<std::ptrdiff_t>(first)}};
    const auto fields = std::ssize(tried.start.state.nodes) + std::ssize(tried.start.state.channels);
    work_ += fields * std::ssize(tried.steps);
    for (std::size_t at = first; at < size(); ++at) {
      std::vector<Step> steps =
          dropped(at) ? std::vector<Step>() : tried.reference_model->reference.steps(tried.state(tried.steps.size()));
      work_ += fields * std::ssize(steps);
      const auto alike = [&](const Step& step) { return likeness(best_.steps[at], step); };
      if (const auto step = std::ranges::max_element(steps, {}, alike); step != steps.end() && alike(*step) > 0) {
        tried.steps.push_back(std::move(*step));
      }
    }
    tried.loop = best_.loop == size() ? std::optional(tried.steps.size()) : std::nullopt;
    if ((!best_.loop || tried.loop || close_longest_loop(tried)) && shows_(tried)) {
      best_ = std::move(tried);
    }
  }

  Trace best_;
  const std::function<bool(const Trace&)>& shows_;
  const std::function<std::uint64_t()>& other_work_;
  std::uint64_t work_;
};

}  // namespace

Trace shrink(Trace trace, const std::function<bool(const Trace&)>& shows, const std::function<std::uint64_t()>& work) {
  return Shrinker(std::move(trace), shows, work).run();
}

bool close_longest_loop(Trace& trace) {
  const auto is_less = [](const system::State* a, const system::State* b) { return *a < *b; };
  std::map<const system::State*, std::size_t, decltype(is_less)> first_visits;
  std::pair<std::size_t, std::size_t> longest;
  for (std::size_t at = 0; at <= trace.steps.size(); ++at) {
    const std::size_t first = first_visits.emplace(&trace.state(at), at).first->second;
    longest = at - first > longest.second - longest.first ? std::pair(first, at) : longest;
  }
  if (longest.second != 0) {
    trace.steps.resize(longest.second);
    trace.loop = longest.first;
  }
  return longest.second != 0;
}

}  // namespace riffle::verify::random
