#pragma once

#include <memory>
#include <vector>

#include "sim/graph/compute/rows.h"

namespace zesim::sim {

// Converts as C++ does, except that a float out of an integer's range saturates and NaN gives 0.
void copyRow(const Row& from, const Row& to, int64_t length);

// The views have the same shape, and any types and strides. Only the elements of `to` are written.
void copy(const View& from, const View& to);

void fill(const View& view, double value);

// The element type of float, double or int64_t.
template <typename T>
constexpr ElementType kElementOf = std::is_same_v<T, float>    ? ElementType::F32
                                   : std::is_same_v<T, double> ? ElementType::F64
                                                               : ElementType::I64;

// These two are in row-major order.
template <typename T>
std::vector<T> readAll(const View& view) {
  std::vector<T> values(view.elements());
  copy(view, View::dense(values.data(), kElementOf<T>, view.shape));
  return values;
}
template <typename T>
void writeAll(const std::vector<T>& values, const View& view) {
  copy(View::dense(const_cast<T*>(values.data()), kElementOf<T>, view.shape), view);
}
inline std::vector<int64_t> readIntegers(const View& view) { return readAll<int64_t>(view); }
inline std::vector<double> readReals(const View& view) { return readAll<double>(view); }

// Uninitialised memory for the length of one computation, aligned for any vector load.
class Scratch {
 public:
  Scratch() = default;
  explicit Scratch(size_t bytes);
  [[nodiscard]] std::byte* data() const { return memory_.get(); }

 private:
  struct Release {
    void operator()(std::byte* memory) const;
  };
  std::unique_ptr<std::byte, Release> memory_;
};

// A view's elements as f32 without gaps, in row-major order: in place if they already lie so.
class DenseFloats {
 public:
  static DenseFloats toRead(const View& view);
  // Call commit() after writing.
  static DenseFloats toWrite(const View& view) { return DenseFloats(view); }
  void commit() const;

  [[nodiscard]] const View& view() const { return dense_; }
  [[nodiscard]] float* data() const { return dense_.as<float>(); }

 private:
  explicit DenseFloats(const View& view);

  View original_;
  Scratch scratch_;
  View dense_;
};

}  // namespace zesim::sim
