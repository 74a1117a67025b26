#include "sim/graph/compute/copy.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <new>
#include <optional>

#include "sim/graph/compute/vector_loops.h"

namespace zesim::sim {
namespace {

constexpr int64_t kChunk = 512;
constexpr std::align_val_t kAlignment{64};

// The upper half of an f32.
class Bfloat {
 public:
  Bfloat() = default;
  explicit Bfloat(float value) {
    const auto all = std::bit_cast<uint32_t>(value);
    bits_ = std::isnan(value) ? 0x7fc0 : (all + 0x7fff + (all >> 16U & 1U)) >> 16U;
  }
  [[nodiscard]] float value() const { return std::bit_cast<float>(uint32_t{bits_} << 16U); }

 private:
  uint16_t bits_;
};

template <typename T>
auto load(const std::byte* address) {
  if constexpr (std::is_same_v<T, bool>) {
    return *address != std::byte{0};
  } else {
    T value;
    std::memcpy(&value, address, sizeof value);
    if constexpr (std::is_same_v<T, Bfloat>) {
      return value.value();
    } else {
      return value;
    }
  }
}

template <typename To, typename From>
To convert(From value) {
  if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To> && !std::is_same_v<To, bool>) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(value)) return 0;
    if (value <= static_cast<From>(Limits::min())) return Limits::min();
    if (value >= static_cast<From>(Limits::max())) return Limits::max();
  }
  return static_cast<To>(value);
}

template <typename From, typename To>
void convertEach(Row from, Row to, int64_t length) {
  for (int64_t i = 0; i < length; ++i) {
    const To value = convert<To>(load<From>(from.data + i * from.step));
    std::memcpy(to.data + i * to.step, &value, sizeof value);
  }
}

// f16 is left out: it goes through f32.
template <typename Visit>
void withCppType(ElementType type, Visit visit) {
  switch (type) {
    case ElementType::Boolean:
      return visit(bool{});
    case ElementType::U8:
      return visit(uint8_t{});
    case ElementType::I8:
      return visit(int8_t{});
    case ElementType::U16:
      return visit(uint16_t{});
    case ElementType::I16:
      return visit(int16_t{});
    case ElementType::U32:
      return visit(uint32_t{});
    case ElementType::I32:
      return visit(int32_t{});
    case ElementType::U64:
      return visit(uint64_t{});
    case ElementType::I64:
      return visit(int64_t{});
    case ElementType::BF16:
      return visit(Bfloat{});
    case ElementType::F64:
      return visit(double{});
    default:
      return visit(float{});
  }
}

void move(const Row& from, const Row& to, int64_t length) {
  const int64_t size = sizeOf(from.type);
  if (from.step == size && to.step == size) {
    std::memmove(to.data, from.data, length * size);
  } else if (size == 4) {
    convertEach<uint32_t, uint32_t>(from, to, length);
  } else if (size == 2) {
    convertEach<uint16_t, uint16_t>(from, to, length);
  } else if (size == 1) {
    convertEach<uint8_t, uint8_t>(from, to, length);
  } else {
    convertEach<uint64_t, uint64_t>(from, to, length);
  }
}

// Neither row is f16.
void convertWhole(const Row& from, const Row& to, int64_t length) {
  if (from.type == to.type) return move(from, to, length);
  if (from.step == 1 && from.type != ElementType::Boolean && sizeOf(from.type) == 1 &&
      to.isArrayOf(ElementType::F32))
    return widenBytes(from.data, from.type == ElementType::I8, reinterpret_cast<float*>(to.data), length);
  withCppType(from.type, [&]<typename From>(From) {
    withCppType(to.type, [&]<typename To>(To) { convertEach<From, To>(from, to, length); });
  });
}

// One row is f16, and the other is not.
void convertHalves(const Row& from, const Row& to, int64_t length) {
  if (from.isArrayOf(ElementType::F16) && to.isArrayOf(ElementType::F32))
    return widenHalves(reinterpret_cast<uint16_t*>(from.data), reinterpret_cast<float*>(to.data), length);
  std::array<uint16_t, kChunk> halfBuffer;
  std::array<float, kChunk> floatBuffer;
  const bool widens = from.type == ElementType::F16;
  const Row& halfSide = widens ? from : to;
  const Row& otherSide = widens ? to : from;
  const bool halvesInPlace = halfSide.isArrayOf(ElementType::F16);
  const bool floatsInPlace = otherSide.isArrayOf(ElementType::F32);
  for (int64_t done = 0; done < length; done += kChunk) {
    const int64_t count = std::min(kChunk, length - done);
    const Row halves = halvesInPlace ? halfSide.from(done) : Row::of(halfBuffer.data(), ElementType::F16);
    const Row floats = floatsInPlace ? otherSide.from(done) : Row::of(floatBuffer.data(), ElementType::F32);
    if (widens) {
      if (!halvesInPlace) move(from.from(done), halves, count);
      widenHalves(reinterpret_cast<uint16_t*>(halves.data), reinterpret_cast<float*>(floats.data), count);
      if (!floatsInPlace) convertWhole(floats, to.from(done), count);
    } else {
      if (!floatsInPlace) convertWhole(from.from(done), floats, count);
      narrowToHalves(reinterpret_cast<float*>(floats.data), reinterpret_cast<uint16_t*>(halves.data), count);
      if (!halvesInPlace) move(halves, to.from(done), count);
    }
  }
}

// The axis along which a source's elements are adjacent, if that is not the last and is worth the trouble.
std::optional<int64_t> axisToTranspose(const View& from) {
  if (from.strides.back() == 1 || from.shape.back() < kSmallestTransposed) return std::nullopt;
  const int64_t axis = std::ranges::find(from.strides, 1) - from.strides.begin();
  const int64_t size = sizeOf(from.type);
  const bool suits = axis < std::ssize(from.shape) && from.shape[axis] >= kSmallestTransposed &&
                     (size == 2 || size == 4) && reinterpret_cast<uintptr_t>(from.data) % size == 0;
  return suits ? std::optional(axis) : std::nullopt;
}

// A tile passes through a buffer, since rows that lie a power of two apart push each other out of the cache.
void copyInTiles(const Plane& from, const Plane& to, int64_t rows, int64_t length) {
  constexpr int64_t kSideBytes = 256;
  constexpr int64_t kPitch = kSideBytes + 64;
  alignas(64) std::array<std::byte, kPitch * kSideBytes / 2> buffer;
  const Plane tile{{buffer.data(), from.first.type, from.pitch}, kPitch};
  const int64_t side = kSideBytes / from.pitch;
  for (int64_t row = 0; row < rows; row += side) {
    for (int64_t column = 0; column < length; column += side) {
      const int64_t r = std::min(row, rows - kSmallestTransposed);
      const int64_t c = std::min(column, length - kSmallestTransposed);
      const int64_t height = std::min(side, rows - r);
      const int64_t width = std::min(side, length - c);
      transposePlane(Plane{from.row(r).from(c), from.pitch}.transposed(), tile, width, height);
      for (int64_t i = 0; i < height; ++i) copyRow(tile.row(i), to.row(r + i).from(c), width);
    }
  }
}

}  // namespace

void copyRow(const Row& from, const Row& to, int64_t length) {
  if ((from.type == ElementType::F16) != (to.type == ElementType::F16))
    return convertHalves(from, to, length);
  convertWhole(from, to, length);
}

void copy(const View& from, const View& to) {
  std::array views = {to, from};
  mergeAxes(views);
  if (const auto axis = axisToTranspose(views[1])) {
    for (View& view : views)
      view = view.permute(Dims::iota(view.rank()).with(*axis, view.rank() - 2).with(view.rank() - 2, *axis));
    return forEachPlane(views, [](const auto& planes, int64_t rows, int64_t length) {
      copyInTiles(planes[1], planes[0], rows, length);
    });
  }
  forEachRow(views, [](const auto& rows, int64_t length) { copyRow(rows[1], rows[0], length); });
}

void fill(const View& view, double value) {
  uint64_t element = 0;
  const View converted = View::dense(&element, view.type, {});
  copy(View::dense(&value, ElementType::F64, {}), converted);
  std::array views = {view};
  mergeAxes(views);
  forEachRow(views, [&](const auto& rows, int64_t length) {
    if (element != 0 || rows[0].step != sizeOf(view.type))
      return move({converted.data, view.type, 0}, rows[0], length);
    std::memset(rows[0].data, 0, length * rows[0].step);
  });
}

Scratch::Scratch(size_t bytes) : memory_(static_cast<std::byte*>(operator new(bytes, kAlignment))) {}
void Scratch::Release::operator()(std::byte* memory) const { operator delete(memory, kAlignment); }

DenseFloats::DenseFloats(const View& view) : original_(view) {
  const bool inPlace = view.isDense() && Row{view.data, view.type, sizeof(float)}.isArrayOf(ElementType::F32);
  if (!inPlace) scratch_ = Scratch(view.elements() * sizeof(float));
  dense_ = View::dense(inPlace ? view.data : scratch_.data(), ElementType::F32, view.shape);
}

DenseFloats DenseFloats::toRead(const View& view) {
  DenseFloats floats(view);
  if (floats.dense_.data != view.data) copy(view, floats.dense_);
  return floats;
}

void DenseFloats::commit() const {
  if (dense_.data != original_.data) copy(dense_, original_);
}

}  // namespace zesim::sim
