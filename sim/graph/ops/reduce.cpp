#include <cmath>
#include <limits>
#include <numeric>

#include "sim/graph/compute/copy.h"
#include "sim/graph/compute/vector_loops.h"
#include "sim/graph/ops/registry.h"

namespace zesim::sim {
namespace {

enum class Reduction { Sum, Mean, Max, Min, Prod, L1, L2, LogicalAnd, LogicalOr };
constexpr auto kNames =
    std::to_array<std::string_view>({"ReduceSum", "ReduceMean", "ReduceMax", "ReduceMin", "ReduceProd",
                                     "ReduceL1", "ReduceL2", "ReduceLogicalAnd", "ReduceLogicalOr"});

// T is float or int64_t.
template <typename T>
T reduce(Reduction reduction, std::span<const T> row) {
  // Integers wrap.
  using Total = std::conditional_t<std::is_integral_v<T>, uint64_t, double>;
  const auto fold = [&](Total start, auto step) {
    return static_cast<T>(std::accumulate(row.begin(), row.end(), start, step));
  };
  switch (reduction) {
    case Reduction::Sum:
      if constexpr (std::is_integral_v<T>) {
        return fold(0, std::plus());
      } else {
        return sum(row.data(), row.size());
      }
    case Reduction::Mean:
      return reduce(Reduction::Sum, row) / static_cast<T>(std::max<size_t>(row.size(), 1));
    case Reduction::Max:
      return row.empty() ? std::numeric_limits<T>::lowest() : std::ranges::max(row);
    case Reduction::Min:
      return row.empty() ? std::numeric_limits<T>::max() : std::ranges::min(row);
    case Reduction::Prod:
      return fold(1, std::multiplies());
    case Reduction::L1:
      return fold(0, [](Total total, Total x) { return static_cast<T>(x) < 0 ? total - x : total + x; });
    case Reduction::L2:
      return static_cast<T>(std::sqrt(fold(0, [](Total total, Total x) { return total + x * x; })));
    case Reduction::LogicalAnd:
      return std::ranges::count(row, 0) == 0 ? 1 : 0;
    case Reduction::LogicalOr:
      break;
  }
  return std::ranges::count(row, 0) < std::ssize(row) ? 1 : 0;
}

class Reduce final : public Op {
 public:
  Reduce(const Dims& shape, const Dims& axes, bool keepsAxes, Reduction reduction, bool isFloat)
      : Op({.effort = shape.pick(axes).product()}),
        shape_(shape),
        order_(withAxesLast(shape.size(), axes)),
        keptAxes_(order_.slice(0, shape.size() - axes.size())),
        keepsAxes_(keepsAxes),
        reduction_(reduction),
        isFloat_(isFloat) {}

  [[nodiscard]] Box window(size_t /*operand*/, const Box& result) const override {
    Box box = Box::whole(shape_);
    for (size_t i = 0; i < keptAxes_.size(); ++i) {
      const size_t resultAxis = keepsAxes_ ? keptAxes_[i] : i;
      box = box.along(keptAxes_[i], result.origin[resultAxis], result.shape[resultAxis]);
    }
    return box;
  }

  void compute(std::span<const Window> operands, const Window& result) const override {
    if (averagesPlanes()) return averagePlanes(operands[0].view, result.view);
    const View rows = operands[0].view.permute(order_);
    if (isFloat(rows.type)) return reduceRows(DenseFloats::toRead(rows).data(), result.view);
    reduceRows(readIntegers(rows).data(), result.view);
  }

  [[nodiscard]] bool treatsAlike(size_t /*axis*/) const override { return true; }

 private:
  // Those of an image with many channels, which a convolution leaves side by side.
  [[nodiscard]] bool averagesPlanes() const {
    constexpr int64_t kManyChannels = 16;
    return isFloat_ && reduction_ == Reduction::Mean && shape_.size() == 4 && keptAxes_ == Dims{0, 1} &&
           shape_[1] >= kManyChannels && shape_.product() > 0;
  }

  static void averagePlanes(const View& planes, const View& result) {
    View image = planes.permute({0, 2, 3, 1});
    std::optional<DenseFloats> dense;
    if (!hasAdjacentFloats(image)) image = dense.emplace(DenseFloats::toRead(image)).view();
    const int64_t channels = image.shape[3];
    std::vector<float> sums(result.elements());
    forEachIndex(image.shape.slice(0, 2), [&](const Dims& row) {
      addRows(image.select(row).as<float>(), image.strides[2], image.shape[2], &sums[row[0] * channels],
              channels);
    });
    for (float& sum : sums) sum /= static_cast<float>(image.shape[1] * image.shape[2]);
    writeAll(sums, result);
  }

  template <typename T>
  void reduceRows(const T* rows, const View& result) const {
    const size_t length = shape_.pick(order_.from(keptAxes_.size())).product();
    std::vector<T> totals(result.elements());
    for (size_t row = 0; row < totals.size(); ++row)
      totals[row] = reduce(reduction_, std::span(rows + row * length, length));
    writeAll(totals, result);
  }

  Dims shape_;
  Dims order_;
  Dims keptAxes_;
  bool keepsAxes_;
  Reduction reduction_;
  bool isFloat_;
};

}  // namespace

OpPointer makeReduce(const Site& site) {
  site.expectPorts(2, 2);
  site.expectNumber(0);
  const auto reduction = static_cast<Reduction>(std::ranges::find(kNames, site.node().type) - kNames.begin());
  if (reduction == Reduction::L2) site.expectFloat(0);
  const TensorType& data = site.input(0);
  const Dims axes = site.axes(1, data.rank());
  const bool keepsAxes = site.attributes().flag("keep_dims", false);
  Dims shape;
  for (const int64_t axis : Dims::iota(data.rank())) {
    if (!axes.contains(axis)) {
      shape.append(data.shape[axis]);
    } else if (keepsAxes) {
      shape.append(1);
    }
  }
  site.expectResult({data.element, shape});
  return std::make_unique<Reduce>(data.shape, axes, keepsAxes, reduction, isFloat(data.element));
}

}  // namespace zesim::sim
