#include "cli/watchdog.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "report/output.hpp"

namespace riffle::cli {
namespace {

using Clock = std::chrono::steady_clock;
using report::Status;

constexpr std::uint64_t memory_slack = std::uint64_t{32} << 20U;
constexpr std::chrono::seconds short_patience{1};
constexpr std::chrono::seconds long_patience = 2 * search::Limits::usual_grace;
constexpr unsigned seconds_for_rescue = 5;
constexpr int milliseconds_paused = 2000;

struct Watchdog {
  std::mutex mutex;  // held through an abrupt end, so that nothing that the rescue reads is destroyed
  const Phase* phase = nullptr;
  Clock::time_point phase_began;
  Rescue::Actions rescue;
  bool dismissed = false;
};

Watchdog& watchdog() {
  static Watchdog only;
  return only;
}

// Keeps the main thread from taking more memory during the rescue. Not for ever, since it may hold a lock.
void pause_main_thread() {
  std::signal(SIGUSR1, [](int /*signal*/) { poll(nullptr, 0, milliseconds_paused); });
  tgkill(getpid(), getpid(), SIGUSR1);
}

// Standard error may be the very pipe that nobody reads.
void say(const std::string& line) {
  if (pollfd stream{.fd = STDERR_FILENO, .events = POLLOUT}; poll(&stream, 1, 0) == 1) {
    std::fputs((line + '\n').c_str(), stderr);
  }
}

[[noreturn]] void end_process(const std::string& why, const Rescue::Actions& rescue) {
  // The rescue too may wait on a pipe.
  static std::atomic<Status> status = Status::incomplete;
  std::signal(SIGALRM, [](int /*signal*/) { _Exit(static_cast<int>(status.load())); });
  alarm(seconds_for_rescue);
  pause_main_thread();
  status = rescue.status();
  try {
    say("incomplete: " + why);
    rescue.save(why);
  } catch (const std::exception& error) {
    say(error.what());
  }
  report::stop_replacing_files();
  _Exit(static_cast<int>(rescue.status()));
}

}  // namespace

void enforce_limits(const search::Reading& reading) {
  Watchdog& dog = watchdog();
  const std::scoped_lock lock(dog.mutex);
  if (dog.dismissed) {
    return;
  }
  const bool patient = reading.heeded > dog.phase_began || (dog.phase != nullptr && dog.phase->has_results_());
  // A table that doubles passes the limit for a moment, and a large search takes a while to free.
  const std::uint64_t most_bytes = reading.most_resident + memory_slack + (patient ? reading.most_resident / 2 : 0);
  const Clock::duration patience =
      patient ? long_patience + std::chrono::seconds(reading.resident >> 30U) : short_patience;
  const bool overdue =
      reading.late && Clock::now() > std::max({*reading.late, reading.heeded, dog.phase_began}) + patience;
  if (overdue || reading.resident > most_bytes) {
    const std::string limit = reading.limits->describe(overdue ? reading.why_late : search::Limit::memory);
    end_process(dog.phase == nullptr ? limit : fmt::format("{} while {}", limit, dog.phase->doing_), dog.rescue);
  }
}

Phase::Phase(std::string doing, std::function<bool()> has_results)
    : doing_(std::move(doing)), has_results_(std::move(has_results)), outer_(watchdog().phase) {
  const std::scoped_lock lock(watchdog().mutex);
  watchdog().phase = this;
  watchdog().phase_began = Clock::now();
}

Phase::~Phase() {
  const std::scoped_lock lock(watchdog().mutex);
  watchdog().phase = outer_;
  watchdog().phase_began = Clock::now();
}

Rescue::Rescue(Actions actions) {
  const std::scoped_lock lock(watchdog().mutex);
  watchdog().rescue = std::move(actions);
}

Rescue::~Rescue() {
  const std::scoped_lock lock(watchdog().mutex);
  watchdog().dismissed = true;
}

}  // namespace riffle::cli
