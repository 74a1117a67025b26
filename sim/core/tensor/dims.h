#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <numeric>
#include <string>

namespace zesim::sim {

// The graph extension's metadata has room for eight dimensions.
inline constexpr size_t kMaxRank = 8;

// One number per axis, outermost first: a shape, strides, an index or an order of axes.
class Dims {
 public:
  Dims() = default;
  Dims(std::initializer_list<int64_t> values) : Dims(values.begin(), values.end()) {}
  template <std::input_iterator Iterator>
  Dims(Iterator first, Iterator last) {
    for (; first != last; ++first) append(static_cast<int64_t>(*first));
  }
  static Dims filled(size_t count, int64_t value);
  // 0, 1, ..., count - 1.
  static Dims iota(size_t count);

  // Throws "not simulated" beyond kMaxRank.
  void append(int64_t value) {
    if (size_ == kMaxRank) refuseMore();
    values_[size_++] = value;
  }
  void append(const Dims& values);

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  int64_t& operator[](size_t axis) { return values_[axis]; }
  int64_t operator[](size_t axis) const { return values_[axis]; }
  [[nodiscard]] int64_t back() const { return values_[size_ - 1]; }
  int64_t* begin() { return values_.data(); }
  int64_t* end() { return values_.data() + size_; }
  [[nodiscard]] const int64_t* begin() const { return values_.data(); }
  [[nodiscard]] const int64_t* end() const { return values_.data() + size_; }

  [[nodiscard]] int64_t product() const {
    return std::accumulate(begin(), end(), int64_t{1}, std::multiplies<>());
  }
  [[nodiscard]] bool contains(int64_t value) const { return std::find(begin(), end(), value) != end(); }
  // The entries from `first` up to, not including, `last`.
  [[nodiscard]] Dims slice(size_t first, size_t last) const { return {begin() + first, begin() + last}; }
  [[nodiscard]] Dims from(size_t first) const { return slice(first, size_); }
  // Entry i of the result is entry order[i] of this.
  [[nodiscard]] Dims pick(const Dims& order) const;
  [[nodiscard]] Dims with(size_t axis, int64_t value) const;
  [[nodiscard]] Dims reversed() const {
    return {std::reverse_iterator(end()), std::reverse_iterator(begin())};
  }
  // With `value` in front until there are `count`.
  [[nodiscard]] Dims paddedTo(size_t count, int64_t value) const;

  auto operator<=>(const Dims&) const = default;

 private:
  [[noreturn]] static void refuseMore();

  std::array<int64_t, kMaxRank> values_{};
  size_t size_ = 0;
};

// "[1, 3, 224, 224]".
std::string toString(const Dims& dims);

// Steps `index` through `shape`, last axis fastest. Returns false after the last index.
inline bool advance(Dims& index, const Dims& shape) {
  for (size_t axis = shape.size(); axis-- > 0;) {
    if (++index[axis] < shape[axis]) return true;
    index[axis] = 0;
  }
  return false;
}

template <typename Visit>
void forEachIndex(const Dims& shape, Visit visit) {
  if (shape.product() == 0) return;
  Dims index = Dims::filled(shape.size(), 0);
  do {
    visit(index);
  } while (advance(index, shape));
}

// A rectangular part of a tensor.
struct Box {
  Dims origin;
  Dims shape;

  static Box whole(const Dims& shape) { return {Dims::filled(shape.size(), 0), shape}; }
  [[nodiscard]] int64_t end(size_t axis) const { return origin[axis] + shape[axis]; }
  [[nodiscard]] Box along(size_t axis, int64_t first, int64_t count) const {
    return {origin.with(axis, first), shape.with(axis, count)};
  }
  bool operator==(const Box&) const = default;
};

constexpr int64_t ceilDiv(int64_t value, int64_t divisor) { return (value + divisor - 1) / divisor; }
constexpr int64_t roundUp(int64_t value, int64_t multiple) { return ceilDiv(value, multiple) * multiple; }

}  // namespace zesim::sim

template <>
struct fmt::formatter<zesim::sim::Dims> : formatter<string_view> {
  auto format(const zesim::sim::Dims& dims, format_context& context) const {
    return fmt::format_to(context.out(), "{}", toString(dims));
  }
};
