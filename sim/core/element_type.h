#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace zesim::sim {

enum class ElementType { Boolean, U8, I8, U16, I16, U32, I32, U64, I64, F16, F32, F64 };

// Bytes per element.
int64_t sizeOf(ElementType type);
// OpenVINO's short name, such as "f16".
std::string_view nameOf(ElementType type);
constexpr bool isFloat(ElementType type) { return type >= ElementType::F16; }

// Takes a short name ("f16") or the name on an IR port ("FP16"), in any case.
std::optional<ElementType> parseElementType(std::string_view name);
// True for OpenVINO's other types, such as i4, which zesim cannot hold.
bool isUnsimulatedType(std::string_view name);

}  // namespace zesim::sim
