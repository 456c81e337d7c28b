#include "search/limits.hpp"

#include <fmt/format.h>
#include <malloc.h>

#include <algorithm>
#include <condition_variable>
#include <system_error>

namespace riffle::search {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::uint64_t mebibyte = std::uint64_t{1} << 20U;
constexpr std::chrono::milliseconds between_looks{4};

std::string memory_met(std::uint64_t limit) {
  return fmt::format("the memory limit of {} MB was reached", limit / mebibyte);
}

}  // namespace

Limits::Limits(std::uint64_t memory, std::optional<double> seconds, OnReading on_reading)
    : memory_(memory), seconds_(seconds) {
  try {
    watch_ = std::jthread([this, on_reading = std::move(on_reading)](const std::stop_token& done) {
      std::mutex mutex;
      std::condition_variable_any never;
      std::unique_lock lock(mutex);
      Reading reading{.limits = this, .most_resident = memory_};
      while (!never.wait_for(lock, done, between_looks, [&] { return done.stop_requested(); })) {
        look(reading);
        on_reading(reading);
      }
    });
  } catch (const std::system_error&) {
    throw Stopped("the system lets no thread start, and one is needed to watch the limits");
  }
}

Limits::Limits(const Limits& strict, std::chrono::seconds grace)
    : memory_(strict.memory_), seconds_(strict.seconds_), strict_(&strict), grace_(grace) {
  const std::scoped_lock lock(strict.mutex_);
  strict.lenient_.push_back(this);
  strict.heeded_ = strict.met_ == Limit::none ? strict.heeded_.load() : began_;
}

Limits::~Limits() {
  if (strict_ != nullptr) {
    const std::scoped_lock lock(strict_->mutex_);
    std::erase(strict_->lenient_, this);
  }
}

void Limits::look(Reading& reading) const {
  const Clock::time_point now = Clock::now();
  const bool interrupted = met_ == Limit::interrupt;
  if (!reading.late && (interrupted || (seconds_ && now - began_ >= std::chrono::duration<double>(*seconds_)))) {
    reading.late = now;
    reading.why_late = interrupted ? Limit::interrupt : Limit::time;
  }
  reading.resident = resident_bytes();
  reading.heeded = heeded_;
  const auto apply_to = [&](const Limits& limits) {
    if (reading.late && now >= std::max(*reading.late, limits.began_) + limits.grace_) {
      limits.meet(reading.why_late);
    } else if (reading.resident > memory_) {
      limits.meet(Limit::memory);
    }
  };
  apply_to(*this);
  const std::scoped_lock lock(mutex_);
  for (const Limits* lenient : lenient_) {
    apply_to(*lenient);
  }
}

void Limits::meet(Limit limit) const {
  Limit none = Limit::none;
  met_.compare_exchange_strong(none, limit);
}

void Limits::reserve(std::uint64_t bytes) const {
  if (bytes >= mebibyte && resident_bytes() + bytes > memory_) {
    meet(Limit::memory);
  }
  check();
}

Limits::MemoryCheck Limits::memory_check(const char* activity) const {
  return [limit = memory_, activity](std::uint64_t bytes) {
    thread_local Clock::time_point looked;
    if (bytes < mebibyte && Clock::now() - looked < between_looks) {
      return;
    }
    looked = Clock::now();
    if (resident_bytes() + bytes > limit && (malloc_trim(0) == 0 || resident_bytes() + bytes > limit)) {
      throw Stopped(fmt::format("{} while {}", memory_met(limit), activity));
    }
  };
}

void Limits::recover() const {
  malloc_trim(0);
  Limit memory = Limit::memory;
  met_.compare_exchange_strong(memory, Limit::none);
}

std::string Limits::describe(Limit limit) const {
  switch (limit) {
    case Limit::time:
      return fmt::format("the time limit of {:g} s was reached", seconds_.value_or(0));
    case Limit::interrupt:
      return "the search was interrupted";
    default:
      return memory_met(memory_);
  }
}

void Limits::stop() const {
  (strict_ == nullptr ? heeded_ : strict_->heeded_) = Clock::now();
  throw Stopped(describe(met_));
}

}  // namespace riffle::search
