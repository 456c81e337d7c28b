#include "search/limits.hpp"

#include <fmt/format.h>
#include <malloc.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <string>
#include <vector>

namespace riffle::search {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::uint64_t mebibyte = std::uint64_t{1} << 20U;
constexpr std::chrono::milliseconds between_looks{4};

std::uint64_t resident_bytes() {
  std::uint64_t mapped = 0;
  std::uint64_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

std::string memory_met(std::uint64_t limit) {
  return fmt::format("the memory limit of {} MB was reached", limit / mebibyte);
}

// The folders of this process's cgroup and those that enclose it, whose limits all apply. A line of /proc/self/cgroup
// is "number:controllers:path".
std::vector<std::filesystem::path> cgroup_folders(const std::string& controller) {
  std::vector<std::filesystem::path> folders;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":" + controller + ":") == std::string::npos &&
        line.find(":" + controller + ",") == std::string::npos) {
      continue;
    }
    std::filesystem::path folder = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/" + controller;
    for (const auto& part : std::filesystem::path(line.substr(line.find('/')))) {
      folders.push_back(folder /= part.relative_path());
    }
  }
  return folders;
}

}  // namespace

std::uint64_t default_memory_limit() {
  auto bytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  for (const auto& folder : cgroup_folders("memory")) {
    for (const char* file : {"memory.max", "memory.limit_in_bytes"}) {
      if (std::uint64_t limit = 0; std::ifstream(folder / file) >> limit) {
        bytes = std::min(bytes, limit);
      }
    }
  }
  return bytes / 10 * 9;
}

unsigned default_threads() {
  cpu_set_t allowed;
  std::int64_t cores =
      sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
  for (const auto& folder : cgroup_folders("cpu")) {
    std::int64_t quota = 0;
    std::int64_t period = 0;
    std::ifstream(folder / "cpu.max") >> quota >> period;
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
    if (quota > 0 && period > 0) {
      cores = std::min(cores, (quota + period - 1) / period);
    }
  }
  return static_cast<unsigned>(std::max<std::int64_t>(cores, 1));
}

Limits::Limits(std::uint64_t memory, std::optional<double> seconds)
    : memory_(memory), seconds_(seconds), watch_(watch([seconds, began = Clock::now()] {
        return seconds && Clock::now() - began >= std::chrono::duration<double>(*seconds) ? Limit::time : Limit::none;
      })) {}

Limits::Limits(const Limits& strict, std::chrono::seconds grace)
    : memory_(strict.memory_),
      seconds_(strict.seconds_),
      watch_(watch([&strict, grace, since = Clock::now()]() mutable {
        const Limit met = strict.met_;
        since = met == Limit::time || met == Limit::interrupt ? since : Clock::now();
        return Clock::now() - since >= grace ? met : Limit::none;
      })) {}

std::jthread Limits::watch(std::function<Limit()> overdue) {
  return std::jthread([this, overdue = std::move(overdue)](const std::stop_token& done) {
    std::mutex mutex;
    std::condition_variable_any never;
    std::unique_lock lock(mutex);
    while (!never.wait_for(lock, done, between_looks, [&] { return done.stop_requested(); })) {
      if (const Limit late = overdue(); late != Limit::none) {
        meet(late);
      } else if (resident_bytes() > memory_) {
        meet(Limit::memory);
      }
    }
  });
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

void Limits::stop() const {
  switch (met_.load()) {
    case Limit::time:
      throw Stopped(fmt::format("the time limit of {:g} s was reached", seconds_.value_or(0)));
    case Limit::interrupt:
      throw Stopped("the search was interrupted");
    default:
      throw Stopped(memory_met(memory_));
  }
}

}  // namespace riffle::search
