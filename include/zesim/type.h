#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

namespace zesim {

enum class Type { boolean, u8, i8, u16, i16, u32, i32, u64, i64, bf16, f16, f32, f64 };
using enum Type;
inline constexpr std::array kTypes = {boolean, u8, i8, u16, i16, u32, i32, u64, i64, bf16, f16, f32, f64};

// Lengths or strides, in elements, outermost axis first.
using Shape = std::vector<int64_t>;

int64_t sizeOf(Type type);
std::string_view nameOf(Type type);
constexpr bool isFloat(Type type) { return type >= bf16; }

// Throws if a length is negative, or the product does not fit.
int64_t elementsOf(const Shape& shape);
Shape denseStrides(const Shape& shape);
// "f16[64, 2048]".
std::string toString(Type type, const Shape& shape);

template <typename T>
  requires std::is_arithmetic_v<T> && (sizeof(T) <= 8)
constexpr Type typeOf() {
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? f32 : f64;
  if (std::is_signed_v<T>) return sizeof(T) == 1 ? i8 : sizeof(T) == 2 ? i16 : sizeof(T) == 4 ? i32 : i64;
  return sizeof(T) == 1 ? u8 : sizeof(T) == 2 ? u16 : sizeof(T) == 4 ? u32 : u64;
}

// Values are rounded to nearest for a float type, and towards zero for an integer type. Throws if one does
// not fit.
void convert(const void* from, Type fromType, void* to, Type toType, size_t count);

}  // namespace zesim
