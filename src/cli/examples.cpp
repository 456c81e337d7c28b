// riffle examples: copies out the models, specs and recipes that come with Riffle.
#include <fmt/format.h>

#include <fstream>
#include <map>
#include <sstream>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "report/output.hpp"

namespace riffle::cli {
namespace {

namespace fs = std::filesystem;

// Beside the program in a build tree, and otherwise where it was installed, wherever that has moved.
fs::path shipped_folder() {
  const fs::path home = fs::read_symlink("/proc/self/exe").parent_path();
  const fs::path installed = (home / RIFFLE_EXAMPLES_FROM_BIN).lexically_normal();
  for (const fs::path& folder : {home / "riffle-examples", installed}) {
    if (fs::is_directory(folder / "specs")) {
      return folder;
    }
  }
  throw lang::Error(fmt::format("the examples are not in '{}'", installed.string()),
                    "install Riffle whole, with its package or 'cmake --install'");
}

std::string content(const fs::path& file) {
  std::ifstream in(file, std::ios::binary);
  if (!in) {
    throw lang::Error(fmt::format("cannot read '{}'", file.string()));
  }
  return (std::ostringstream() << in.rdbuf()).str();
}

}  // namespace

report::Status examples(const std::string& folder) {
  const fs::path shipped = shipped_folder();
  std::map<fs::path, fs::path> wanted;  // from the copy to its original
  for (const fs::directory_entry& entry :
       fs::recursive_directory_iterator(shipped, fs::directory_options::follow_directory_symlink)) {
    const fs::path copy = folder / entry.path().lexically_relative(shipped);
    if (!entry.is_regular_file()) {
      continue;
    }
    if (!fs::exists(fs::symlink_status(copy))) {
      report::require_writable(copy);
      wanted.emplace(copy, entry.path());
    } else if (!fs::is_regular_file(copy) || content(copy) != content(entry.path())) {
      throw lang::Error(fmt::format("'{}' exists and differs from the example, so nothing was copied", copy.string()),
                        "name a new folder");
    }
  }
  for (const auto& [copy, original] : wanted) {
    report::write_file(copy, content(original));
    fs::permissions(copy, fs::status(original).permissions() & fs::perms::owner_exec, fs::perm_options::add);
  }
  const Console console;
  report::Lines out = console.lines();
  out.begin(0).add(
      fmt::format("Copied {} to '{}'. In that folder, try:", report::counted(wanted.size(), "file"), folder));
  out.begin(2).add("riffle check specs/tree-election.spec");
  console.print(out);
  return report::Status::as_expected;
}

}  // namespace riffle::cli
