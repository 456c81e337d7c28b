// A trace file, replayed against the project's spec that it names.
#include <filesystem>

#include "fuzz.hpp"
#include "report/stored/replay.hpp"
#include "report/stored/trace_file.hpp"
#include "report/view/trace_view.hpp"

namespace riffle::fuzz {

void feed_trace(const std::string& input) {
  namespace fs = std::filesystem;
  static const search::Limits limits;
  static const std::vector<fs::path> specs{fs::recursive_directory_iterator(RIFFLE_ROOT "/specs"), {}};
  fs::path spec = RIFFLE_ROOT "/specs/tree-election.spec";
  for (const fs::path& known : specs) {
    if (input.contains("/" + known.filename().string() + "\"")) spec = known;
  }
  const report::Replay replay =
      report::replay(report::read_trace(save("input.trace.json", input), limits, spec), limits);
  report::tell(replay.evidence.trace, replay.evidence.confirmation);
}

}  // namespace riffle::fuzz
