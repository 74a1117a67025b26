#include "sim/graph/compute/nibbles.h"

#include <cmath>

#include "sim/graph/compute/vector_loops.h"

namespace zesim::sim {
namespace {

// NormalFloat4, from the QLoRA paper: quantiles of the normal distribution.
constexpr std::array kNormalFloats = {-1.0F,          -0.6961928010F, -0.5250730515F, -0.3949174881F,
                                      -0.2844413817F, -0.1847734302F, -0.0910500363F, 0.0F,
                                      0.0795802996F,  0.1609302014F,  0.2461123019F,  0.3379152417F,
                                      0.4407098293F,  0.5626170039F,  0.7229568362F,  1.0F};

unsigned nibbleAt(const std::byte* packed, int64_t index) {
  return std::to_integer<unsigned>(packed[index / 2] >> (index % 2 * 4)) & 15U;
}

}  // namespace

void unpackNibbles(ElementType type, const std::byte* packed, std::byte* out, int64_t elements) {
  if (type == ElementType::NF4) {
    for (int64_t i = 0; i < elements; ++i)
      reinterpret_cast<float*>(out)[i] = kNormalFloats[nibbleAt(packed, i)];
    return;
  }
  splitBytes(packed, type == ElementType::I4, out, elements / 2);
  if (elements % 2 == 0) return;
  alignas(2) std::array<std::byte, 2> last{};
  splitBytes(packed + elements / 2, type == ElementType::I4, last.data(), 1);
  out[elements - 1] = last[0];
}

void packNibbles(ElementType type, const std::byte* in, std::byte* packed, int64_t elements) {
  const auto code = [&](int64_t i) {
    if (i == elements) return std::byte{0};
    if (type != ElementType::NF4) return in[i] & std::byte{15};
    const float value = reinterpret_cast<const float*>(in)[i];
    return static_cast<std::byte>(
        std::ranges::min_element(kNormalFloats, {}, [value](float each) { return std::abs(each - value); }) -
        kNormalFloats.begin());
  };
  for (int64_t i = 0; i < elements; i += 2) packed[i / 2] = code(i) | code(i + 1) << 4;
}

}  // namespace zesim::sim
