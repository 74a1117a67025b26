#include "sim/core/text/hash.h"

#include <fmt/format.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace zesim::sim {

std::string hashText(std::initializer_list<std::span<const std::byte>> parts) {
  uint64_t hash = 0;
  for (const auto part : parts) hash = XXH3_64bits_withSeed(part.data(), part.size(), hash);
  return fmt::format("{:0{}x}", hash, kHashDigits);
}

}  // namespace zesim::sim
