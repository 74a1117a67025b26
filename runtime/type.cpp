#include "zesim/type.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "checks.h"

namespace zesim {
namespace {

// Unlike double, this holds every 64-bit integer exactly.
using Wide = long double;

struct BFloat16 {
  uint16_t bits;

  BFloat16() = default;
  explicit BFloat16(float value) {
    const auto whole = std::bit_cast<uint32_t>(value);
    bits = std::isnan(value) ? 0x7fc0 : (whole + 0x7fff + (whole >> 16U & 1U)) >> 16U;
  }
  explicit operator float() const { return std::bit_cast<float>(uint32_t{bits} << 16U); }
};

// `Via` is the type that T converts from and to.
template <typename T, typename Via = T>
struct Access {
  static Wide load(const std::byte* from) {
    T value{};
    std::memcpy(&value, from, sizeof value);
    return static_cast<Via>(value);
  }
  static void store(std::byte* to, Wide wide) {
    if constexpr (std::is_integral_v<T>) {
      using Limits = std::numeric_limits<T>;
      detail::require(std::trunc(wide) >= Limits::min() && std::trunc(wide) <= Limits::max(),
                      "The value {} does not fit in {}.", static_cast<double>(wide), nameOf(typeOf<T>()));
    }
    const auto value = static_cast<T>(static_cast<Via>(wide));
    std::memcpy(to, &value, sizeof value);
  }
};

struct TypeInfo {
  std::string_view name;
  int64_t size;
  Wide (*load)(const std::byte*);
  void (*store)(std::byte*, Wide);
};

template <typename T, typename Via = T>
constexpr TypeInfo row(std::string_view name) {
  return {name, sizeof(T), Access<T, Via>::load, Access<T, Via>::store};
}

// In the order of Type.
constexpr std::array kTypeInfos = {row<uint8_t, bool>("boolean"),
                                   row<uint8_t>("u8"),
                                   row<int8_t>("i8"),
                                   row<uint16_t>("u16"),
                                   row<int16_t>("i16"),
                                   row<uint32_t>("u32"),
                                   row<int32_t>("i32"),
                                   row<uint64_t>("u64"),
                                   row<int64_t>("i64"),
                                   row<BFloat16, float>("bf16"),
                                   row<_Float16, double>("f16"),
                                   row<float>("f32"),
                                   row<double>("f64")};

const TypeInfo& infoOf(Type type) { return kTypeInfos.at(static_cast<size_t>(type)); }

}  // namespace

int64_t sizeOf(Type type) { return infoOf(type).size; }
std::string_view nameOf(Type type) { return infoOf(type).name; }

int64_t elementsOf(const Shape& shape) {
  // Far above any memory, and low enough that sizes and strides in bytes cannot overflow.
  constexpr int64_t kMost = int64_t{1} << 56U;
  int64_t withoutZeros = 1;
  bool isEmpty = false;
  for (const int64_t length : shape) {
    detail::require(length >= 0, "The shape {} has a negative length.", shape);
    detail::require(length <= kMost / withoutZeros, "The shape {} has too many elements.", shape);
    withoutZeros *= std::max<int64_t>(length, 1);
    isEmpty |= length == 0;
  }
  return isEmpty ? 0 : withoutZeros;
}

Shape denseStrides(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis > 1; --axis) strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
  return strides;
}

std::string toString(Type type, const Shape& shape) { return fmt::format("{}{}", nameOf(type), shape); }

void convert(const void* from, Type fromType, void* to, Type toType, size_t count) {
  const TypeInfo& source = infoOf(fromType);
  const TypeInfo& destination = infoOf(toType);
  if (fromType == toType) {
    if (count > 0) std::memcpy(to, from, count * source.size);
    return;
  }
  for (size_t i = 0; i < count; ++i) {
    destination.store(static_cast<std::byte*>(to) + i * destination.size,
                      source.load(static_cast<const std::byte*>(from) + i * source.size));
  }
}

}  // namespace zesim
