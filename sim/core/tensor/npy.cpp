#include "sim/core/tensor/npy.h"

#include <fmt/format.h>

namespace zesim::sim {

std::string_view npyCode(ElementType type) {
  // In the order of ElementType.
  constexpr auto kCodes = std::to_array<std::string_view>(
      {"|b1", "|u1", "|i1", "<u2", "<i2", "<u4", "<i4", "<u8", "<i8", "", "", "", "", "<f2", "<f4", "<f8"});
  return kCodes[static_cast<size_t>(type)];
}

std::string toNpy(ElementType type, const std::vector<int64_t>& shape, std::string_view bytes) {
  std::string lengths;
  for (const int64_t length : shape) lengths += fmt::format("{}, ", length);
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({})}}", npyCode(type), lengths);
  // The data starts at a multiple of 64.
  const size_t size = (kNpyHeaderStart + header.size()) / 64 * 64 + 64 - kNpyHeaderStart;
  return fmt::format("{}{}{}{:{}}\n{}", kNpyMagic, static_cast<char>(size), static_cast<char>(size >> 8U),
                     header, size - 1, bytes);
}

}  // namespace zesim::sim
