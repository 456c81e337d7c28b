// A graph in GraphML.
#include "families.hpp"

void riffle::fuzz::feed(const std::string& input) { try_options({{"topology", save("input.graphml", input)}}); }
