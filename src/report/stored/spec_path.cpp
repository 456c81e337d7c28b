#include "report/stored/spec_path.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "report/view/text.hpp"

namespace riffle::report {
namespace {

namespace fs = std::filesystem;

// The spec's path starts at the trace's folder or one above it, so it does not depend on how deep the trace lies.
std::optional<fs::path> find_above(fs::path folder, const fs::path& spec) {
  for (;; folder = folder.parent_path()) {
    if (std::error_code unreadable; fs::is_regular_file(folder / spec, unreadable)) {
      return fs::weakly_canonical(folder / spec);
    }
    if (folder == folder.root_path()) {
      return {};
    }
  }
}

fs::path folder_of(const fs::path& file) { return fs::weakly_canonical(fs::absolute(file).parent_path()); }

}  // namespace

fs::path path_to_record(const fs::path& file, const fs::path& spec) {
  const fs::path target = folder_of(spec) / spec.filename();
  fs::path exact = target.lexically_relative(folder_of(file));
  fs::path downward;
  for (const fs::path& part : exact) {
    if (part != "..") {
      downward /= part;
    }
  }
  fs::path meeting = folder_of(file);
  for (auto part = exact.begin(); *part == ".."; ++part, meeting = meeting.parent_path()) {
    if (std::error_code unreadable; fs::exists(meeting / downward, unreadable)) {
      return exact;  // a namesake lies nearer
    }
  }
  return downward;
}

// A trace kept outside a project that has since moved finds it again from the working folder.
fs::path find_spec(const fs::path& file, const fs::path& recorded) {
  if (const std::optional<fs::path> found = find_above(folder_of(file), recorded)) {
    const fs::path near = found->lexically_proximate(fs::current_path());
    return *near.begin() == ".." ? *found : near;
  }
  for (auto first = recorded.begin(); first != recorded.end(); ++first) {
    fs::path tail;
    std::for_each(first, recorded.end(), [&](const fs::path& part) { tail /= part; });
    if (std::error_code unreadable; fs::is_regular_file(tail, unreadable)) {
      return tail;
    }
  }
  throw lang::Error(
      fmt::format("cannot find '{}', the spec of the trace '{}'", printable(recorded.string()), file.string()),
      "run this in the project's folder, or name the spec with --spec");
}

}  // namespace riffle::report
