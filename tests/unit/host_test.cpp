// The memory that is available, on made-up machines.
#include "search/host.hpp"

#include <unistd.h>

#include <fstream>
#include <map>
#include <string>

#include "catch.hpp"

namespace host_test {

namespace {

namespace fs = std::filesystem;

std::uint64_t available_with(std::map<std::string, std::string> files) {
  const fs::path root = fs::temp_directory_path() / ("riffle-host-" + std::to_string(getpid()));
  files.emplace("proc/meminfo", "MemTotal: 9000 kB\nMemFree: 10 kB\nMemAvailable: 2000 kB\n");
  for (const auto& [name, text] : files) {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  }
  const std::uint64_t bytes = riffle::search::available_bytes(root);
  fs::remove_all(root);
  return bytes;
}

}  // namespace

TEST_CASE("memory that others use is not available") { CHECK(available_with({}) == 2'048'000); }

TEST_CASE("an enclosing cgroup leaves its limit less what cannot be reclaimed") {
  CHECK(available_with({{"proc/self/cgroup", "0::/jobs/one\n"},
                        {"sys/fs/cgroup/jobs/one/memory.max", "max\n"},
                        {"sys/fs/cgroup/jobs/memory.max", "1000\n"},
                        {"sys/fs/cgroup/jobs/memory.current", "900\n"},
                        {"sys/fs/cgroup/jobs/memory.stat", "anon 600\ninactive_file 200\nactive_file 100\n"}}) == 400);
  CHECK(available_with({{"proc/self/cgroup", "4:memory:/jobs\n"},
                        {"sys/fs/cgroup/memory/jobs/memory.limit_in_bytes", "1000\n"},
                        {"sys/fs/cgroup/memory/jobs/memory.usage_in_bytes", "900\n"},
                        {"sys/fs/cgroup/memory/jobs/memory.stat", "inactive_file 1\ntotal_inactive_file 50\n"}}) ==
        150);
}

TEST_CASE("a cgroup that is over its limit leaves nothing") {
  CHECK(available_with({{"proc/self/cgroup", "0::/\n"},
                        {"sys/fs/cgroup/memory.max", "1000\n"},
                        {"sys/fs/cgroup/memory.current", "1100\n"}}) == 0);
}

}  // namespace host_test
