#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "sim/core/tensor/dims.h"

namespace zesim::sim {

enum class ElementType { Boolean, U8, I8, U16, I16, U32, I32, U64, I64, U4, I4, NF4, BF16, F16, F32, F64 };

inline constexpr float kSmallestNormalHalf = 0x1p-14F;

// Bytes per element, of a type that is not packed.
int64_t sizeOf(ElementType type);
// OpenVINO's short name, such as "f16".
std::string_view nameOf(ElementType type);
constexpr bool isFloat(ElementType type) { return type >= ElementType::BF16; }
// Two elements to a byte, the first in its low half. No View has such a type.
constexpr bool isPacked(ElementType type) { return type >= ElementType::U4 && type <= ElementType::NF4; }
// The narrowest type that holds its values, one to an element.
constexpr ElementType unpacked(ElementType type) {
  if (!isPacked(type)) return type;
  return type == ElementType::NF4  ? ElementType::F32
         : type == ElementType::I4 ? ElementType::I8
                                   : ElementType::U8;
}

// Takes a short name ("f16") or the name on an IR port ("FP16"), in any case.
std::optional<ElementType> parseElementType(std::string_view name);
// True for OpenVINO's other types, such as u1, which zesim cannot hold.
bool isUnsimulatedType(std::string_view name);

// As a tensor lies in memory: a packed type is bytes, in its own rows if those are whole bytes.
Dims storedShape(ElementType type, const Dims& shape);

}  // namespace zesim::sim
