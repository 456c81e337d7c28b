// A graph as a list of edges.
#include "families.hpp"

void riffle::fuzz::feed(const std::string& input) { try_options({{"topology", save("input.txt", input)}}); }
