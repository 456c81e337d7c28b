// A file of agents and their routes.
#include "families.hpp"

namespace riffle::fuzz {

void feed_scenario(const std::string& input) { try_options({{"scenario", save("input.json", input)}}); }

}  // namespace riffle::fuzz
