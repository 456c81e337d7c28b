// What the machine, and the cgroups that enclose this process, leave it of memory and cores.
#pragma once

#include <cstdint>
#include <filesystem>

namespace riffle::search {

std::uint64_t resident_bytes();

// What could still be taken without swapping or an out-of-memory kill. /proc and /sys are looked for under `root`.
std::uint64_t available_bytes(const std::filesystem::path& root = "/");

// What this process has, and nine tenths of what is available.
std::uint64_t default_memory_limit();

// The cores that this process may use, by its affinity mask and its cgroup's quota.
unsigned default_threads();

}  // namespace riffle::search
