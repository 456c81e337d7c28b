// What libFuzzer calls. The build names the target's function.
#include <cstddef>
#include <cstdint>

#include "fuzz.hpp"

namespace riffle::fuzz {
void RIFFLE_FEED(const std::string& input);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    riffle::fuzz::RIFFLE_FEED({data, data + size});
  } catch (const riffle::lang::Error&) {
    return 0;
  }
  return 0;
}
