// A file of graphs in graph6.
#include "families.hpp"

void riffle::fuzz::feed(const std::string& input) { try_options({{"topology", save("input.g6", input)}}); }
