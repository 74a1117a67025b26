#include <cmath>
#include <numeric>

#include "sim/graph/compute/copy.h"
#include "sim/graph/ops/registry.h"

namespace zesim::sim {
namespace {

// Among equal elements the earlier comes first. NaN counts as the largest.
class TopK final : public Op {
 public:
  TopK(const Site& site, int64_t axis)
      : Op({.kind = Kind::Moves, .wholeAxes = {axis}, .effort = site.input(0).shape[axis]}),
        axis_(axis),
        length_(site.input(0).shape[axis]),
        givesIndices_(site.output() == 1),
        largest_(site.attributes().choice("mode", {"max", "min"}) == "max"),
        byIndex_(site.attributes().choice("sort", {"value", "index", "none"}) == "index") {}

  [[nodiscard]] Box window(size_t /*operand*/, const Box& result) const override {
    return result.along(axis_, 0, length_);
  }

  void compute(std::span<const Window> operands, const Window& result) const override {
    const Dims order = withAxesLast(result.view.rank(), {axis_});
    const View rows = operands[0].view.permute(order);
    if (isFloat(rows.type)) return pick(readAll<float>(rows), result.view.permute(order));
    pick(readIntegers(rows), result.view.permute(order));
  }

 private:
  template <typename T>
  void pick(const std::vector<T>& rows, const View& result) const {
    const auto isBelow = [](T a, T b) { return a < b || (std::isnan(b) && !std::isnan(a)); };
    std::vector<T> values;
    std::vector<int64_t> indices;
    std::vector<int64_t> ranking(length_);
    const auto kept = ranking.begin() + result.shape.back();
    for (const T* row = rows.data(); row != rows.data() + rows.size(); row += length_) {
      std::iota(ranking.begin(), ranking.end(), 0);
      std::partial_sort(ranking.begin(), kept, ranking.end(), [&](int64_t a, int64_t b) {
        const bool below = isBelow(row[a], row[b]);
        return below || isBelow(row[b], row[a]) ? below != largest_ : a < b;
      });
      if (byIndex_) std::sort(ranking.begin(), kept);
      indices.insert(indices.end(), ranking.begin(), kept);
      std::transform(ranking.begin(), kept, std::back_inserter(values),
                     [row](int64_t index) { return row[index]; });
    }
    givesIndices_ ? writeAll(indices, result) : writeAll(values, result);
  }

  int64_t axis_;
  int64_t length_;
  bool givesIndices_;
  bool largest_;
  bool byIndex_;
};

}  // namespace

OpPointer makeTopK(const Site& site) {
  site.expectPorts(2, 2, 2);
  site.expectNumber(0);
  const TensorType& data = site.input(0);
  const int64_t axis = checkedAxis(site.attributes().integer("axis"), data.rank());
  site.expectResult({site.output() == 0 ? data.element : site.indexType("index_element_type", "i32"),
                     data.shape.with(axis, std::min(site.integer(1), data.shape[axis]))});
  return std::make_unique<TopK>(site, axis);
}

}  // namespace zesim::sim
