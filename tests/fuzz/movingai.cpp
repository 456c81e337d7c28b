// A map, a scenario and perhaps a plan, with a line "---" after each of the first two.
#include "families.hpp"

namespace riffle::fuzz {

void feed_movingai(const std::string& input) {
  if (input.find_first_of("/\\") != std::string::npos) return;  // it could name any file
  std::string rest = input;
  const auto next_part = [&] {
    const std::string cut = "\n---\n";
    const std::string part = rest.substr(0, rest.find(cut));
    rest.erase(0, part.size() + cut.size());
    return part;
  };
  const std::string map = save("yard.map", next_part());
  const std::string scenario = next_part();
  std::vector<lang::Setting> options{{"scenario", scenario.empty() ? map : save("input.scen", scenario)}};
  if (!rest.empty()) options.push_back({"plan", save("plan.txt", rest)});
  try_options(options);
}

}  // namespace riffle::fuzz
