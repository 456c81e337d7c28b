#include "lang/digest.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nettle/sha2.h>

#include <array>

namespace riffle::lang {

std::string digest(std::string_view bytes) {
  sha256_ctx context{};
  sha256_init(&context);
  sha256_update(&context, bytes.size(), reinterpret_cast<const std::uint8_t*>(bytes.data()));
  std::array<std::uint8_t, SHA256_DIGEST_SIZE> sum{};
  sha256_digest(&context, sum.size(), sum.data());
  return fmt::format("{:02x}", fmt::join(sum, ""));
}

std::string digest(const std::vector<std::shared_ptr<const Source>>& sources) {
  std::string digests;
  for (const auto& source : sources) {
    digests += digest(source->text);
  }
  return digest(digests);
}

}  // namespace riffle::lang
