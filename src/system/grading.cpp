#include "system/grading.hpp"

#include <algorithm>

namespace riffle::system {
namespace {

constexpr std::int64_t prime = 2'147'483'647;

// Whether every step is a node's own, and changes the channels only by taking one message and sending others.
bool is_plain(const World& world) {
  const Environment& environment = world.environment();
  return !environment.clocked && !environment.faulty() && environment.order != Order::persistent &&
         std::ranges::none_of(world.machine().program().roles, &lang::Role::has_round);
}

}  // namespace

Grading::Grading(const World& world)
    : holds_(is_plain(world)),
      kinds_(world.machine().program().messages.size()),
      ledgers_(world.size()),
      basis_(kinds_) {}

std::span<std::int32_t> Grading::ledger(NodeId node, std::uint32_t local, const Ledger& if_new) {
  const std::size_t length = kinds_ + 2;
  std::vector<std::int32_t>& all = ledgers_[node];
  all.resize(std::max(all.size(), (local + std::size_t{1}) * length));
  const std::span<std::int32_t> entry = std::span(all).subspan(local * length, length);
  if (entry.back() == 0) {
    std::ranges::transform(if_new, entry.begin(),
                           [](std::int64_t value) { return static_cast<std::int32_t>(value % prime); });
    entry.back() = 1;
  }
  return entry.first(kinds_ + 1);
}

void Grading::add_residue(Ledger& residue) {
  for (std::int64_t& value : residue) {
    value %= prime;
  }
  for (std::size_t kind = 0; kind < kinds_; ++kind) {
    const std::int64_t factor = residue[kind];
    if (factor != 0 && basis_[kind].empty()) {
      basis_[kind] = residue;
      return;
    }
    for (std::size_t i = kind; factor != 0 && i <= kinds_; ++i) {
      residue[i] = ((residue[i] * basis_[kind][kind] % prime) - (basis_[kind][i] * factor % prime)) % prime;
    }
  }
  if (residue[kinds_] != 0) {
    holds_ = false;
  }
}

// A path is taken to begin before the start, with no step and the messages that are in flight there.
void Grading::add_start(const State& state, const Values& values) {
  if (!holds()) {
    return;
  }
  const std::scoped_lock lock(mutex_);
  const Ledger zero(kinds_ + 1);
  scratch_ = zero;
  for (const Queue& queue : state.channels) {
    for (const Transit& transit : queue) {
      ++scratch_[eval::kind_of(transit.message)];
    }
  }
  for (NodeId node = 0; node < ledgers_.size(); ++node) {
    std::ranges::transform(scratch_, ledger(node, values[node], zero), scratch_.begin(), std::minus());
  }
  if (first_start_.empty()) {
    first_start_ = scratch_;
  }
  std::ranges::transform(scratch_, first_start_, scratch_.begin(), std::minus());
  add_residue(scratch_);
}

void Grading::add_step(const Event& event, const Action& action, std::uint32_t before, std::uint32_t after) {
  if (!holds()) {
    return;
  }
  const std::scoped_lock lock(mutex_);
  scratch_.assign(kinds_ + 1, 0);
  std::ranges::copy(ledger(event.node, before, scratch_), scratch_.begin());
  ++scratch_[kinds_];
  if (event.kind == EventKind::receive) {
    --scratch_[eval::kind_of(event.message)];
  }
  for (const auto& sent : action.sends) {
    ++scratch_[sent.first];
  }
  std::ranges::transform(scratch_, ledger(event.node, after, scratch_), scratch_.begin(), std::minus());
  add_residue(scratch_);
}

}  // namespace riffle::system
