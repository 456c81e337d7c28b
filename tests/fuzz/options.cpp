// One option on each line: its name, a blank and its value.
#include <sstream>

#include "cli/quantities.hpp"
#include "families.hpp"

namespace riffle::fuzz {

void feed_options(const std::string& input) {
  if (input.contains('/')) return;  // it could name any file
  std::istringstream lines(input);
  std::vector<lang::Setting> options;
  for (std::string key, value; std::getline(lines, key, ' ') && std::getline(lines, value);) {
    if (key == "max-memory") {
      cli::bytes_in(value);
    } else if (key == "timeout") {
      cli::seconds_in(value);
    } else if (key == "shard") {
      cli::shard_in(value);
    } else {
      options.push_back({key, value});
    }
  }
  try_options(options);
}

}  // namespace riffle::fuzz
