// A graph as a list of edges, read as CSV and as words.
#include "families.hpp"

namespace riffle::fuzz {

void feed_edges(const std::string& input) {
  try {
    try_options({{"topology", save("input.csv", input)}});
  } catch (const lang::Error&) {
    try_options({{"topology", save("input.txt", input)}});
  }
}

}  // namespace riffle::fuzz
