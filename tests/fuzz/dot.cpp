// A graph in DOT. The library's parser is global, so each input must also leave it fit for the next.
#include <cstdlib>

#include "families.hpp"

namespace riffle::fuzz {

void feed_dot(const std::string& input) {
  try {
    try_options({{"topology", save("sound.dot", "graph { a -- b }")}});
  } catch (const lang::Error&) {
    std::abort();
  }
  try_options({{"topology", save("input.dot", input)}});
}

}  // namespace riffle::fuzz
