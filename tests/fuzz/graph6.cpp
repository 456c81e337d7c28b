// A file of graphs in graph6.
#include "families.hpp"

namespace riffle::fuzz {

void feed_graph6(const std::string& input) { try_options({{"topology", save("input.g6", input)}}); }

}  // namespace riffle::fuzz
