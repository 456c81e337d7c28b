#include "search/host.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace riffle::search {
namespace {

namespace fs = std::filesystem;

// The folders of this process's cgroup and those that enclose it, whose limits all apply. A line of /proc/self/cgroup
// is "number:controllers:path".
std::vector<fs::path> cgroup_folders(const fs::path& root, const std::string& controller) {
  std::vector<fs::path> folders;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && !line.contains(":" + controller + ":") && !line.contains(":" + controller + ",")) {
      continue;
    }
    fs::path folder = root / "sys/fs/cgroup" / (unified ? "" : controller);
    for (const auto& part : fs::path(line.substr(line.find('/')))) {
      folders.push_back(folder /= part.relative_path());
    }
  }
  return folders;
}

// From a file whose lines each begin with a key and a number.
std::optional<std::uint64_t> figure(const fs::path& file, const std::string& wanted) {
  std::ifstream lines(file);
  std::uint64_t value = 0;
  for (std::string key; lines >> key >> value; lines.ignore(std::numeric_limits<std::streamsize>::max(), '\n')) {
    if (key == wanted) {
      return value;
    }
  }
  return {};
}

struct CgroupNames {
  const char* limit;
  const char* usage;
  std::string of_subtree;  // the prefix of such keys in memory.stat
};

}  // namespace

std::uint64_t resident_bytes() {
  std::uint64_t mapped = 0;
  std::uint64_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

std::uint64_t available_bytes(const fs::path& root) {
  const auto installed = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  std::uint64_t bytes = figure(root / "proc/meminfo", "MemAvailable:").value_or(installed / 1024) * 1024;
  const std::array<CgroupNames, 2> versions{
      {{"memory.max", "memory.current", ""}, {"memory.limit_in_bytes", "memory.usage_in_bytes", "total_"}}};
  for (const fs::path& folder : cgroup_folders(root, "memory")) {
    for (const CgroupNames& names : versions) {
      if (std::uint64_t limit = 0; std::ifstream(folder / names.limit) >> limit) {
        std::uint64_t used = 0;
        std::ifstream(folder / names.usage) >> used;
        // Cached files count as used, but the kernel gives them up on demand.
        for (const char* cache : {"active_file", "inactive_file"}) {
          used -= std::min(used, figure(folder / "memory.stat", names.of_subtree + cache).value_or(0));
        }
        bytes = std::min(bytes, limit - std::min(limit, used));
      }
    }
  }
  return bytes;
}

std::uint64_t default_memory_limit() { return resident_bytes() + (available_bytes() / 10 * 9); }

unsigned default_threads() {
  cpu_set_t allowed;
  std::int64_t cores =
      sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
  for (const auto& folder : cgroup_folders("/", "cpu")) {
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

}  // namespace riffle::search
