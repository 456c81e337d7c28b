// A graph in GraphML.
#include "families.hpp"

namespace riffle::fuzz {

void feed_graphml(const std::string& input) { try_options({{"topology", save("input.graphml", input)}}); }

}  // namespace riffle::fuzz
