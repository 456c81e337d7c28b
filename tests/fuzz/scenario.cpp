// A file of agents and their routes.
#include "families.hpp"

void riffle::fuzz::feed(const std::string& input) { try_options({{"scenario", save("input.json", input)}}); }
