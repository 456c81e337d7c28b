// The one way in which a report reaches a file.
#pragma once

#include <filesystem>
#include <string_view>

namespace riffle::report {

// Writes a file whole or not at all, making its folder if need be. "-" is standard output; that, a pipe or a device is
// written in place. Throws lang::Error, also for a full disk.
void write_file(const std::filesystem::path& path, std::string_view content);

bool is_standard_output(const std::filesystem::path& path);

// Throws the lang::Error that write_file would for a path that cannot be written, so that no search is wasted.
void require_writable(const std::filesystem::path& path);

}  // namespace riffle::report
