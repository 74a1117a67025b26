#include "sim/graph/compute/copy.h"
#include "sim/graph/compute/matrix.h"
#include "sim/graph/compute/row_products.h"
#include "tests/unit/every_target.h"
#include "tests/unit/planning.h"

namespace zesim::sim {
namespace {

// Rows, depth and columns, on both sides of each block's size.
const std::vector<Dims> kSizes = {{1, 1, 1}, {1, 200, 70}, {5, 97, 16}, {7, 64, 33}, {250, 20, 130}};

View matrix(std::vector<float>& values, int64_t rows, int64_t columns) {
  return View::dense(values.data(), ElementType::F32, {rows, columns});
}

// `rightRows` is transposed.
void expectProduct(const std::vector<float>& left, const std::vector<double>& rightRows,
                   const View& product) {
  const int64_t columns = product.shape[1];
  const int64_t depth = std::ssize(rightRows) / columns;
  for (int64_t i = 0; i < product.elements(); ++i) {
    double sum = 0;
    for (int64_t k = 0; k < depth; ++k)
      sum += left[i / columns * depth + k] * rightRows[i % columns * depth + k];
    ASSERT_NEAR(product.as<float>()[i], sum, 1e-4) << "element " << i << " of " << toString(product.shape);
  }
}

TEST_P(EveryTarget, AProductMatchesAPlainLoopAndHasTheSameBitsInParts) {
  for (const Dims& size : kSizes) {
    std::vector<float> left = test::someFloats(size[0] * size[1], 1);
    std::vector<float> right = test::someFloats(size[2] * size[1], 2);
    std::vector<float> product(size[0] * size[2]);
    const View a = matrix(left, size[0], size[1]);
    const View b = matrix(right, size[2], size[1]).permute({1, 0});
    const View c = matrix(product, size[0], size[2]);
    Multiplier().run(a, b, c);
    expectProduct(left, {right.begin(), right.end()}, c);

    const Box corner{{size[0] / 2, size[2] / 3}, {size[0] - size[0] / 2, size[2] - size[2] / 3}};
    std::vector<float> part(corner.shape.product());
    Multiplier().run(a.crop(corner.along(1, 0, size[1])), b.crop(corner.along(0, 0, size[1])),
                     matrix(part, corner.shape[0], corner.shape[1]));
    EXPECT_EQ(part, readAll<float>(c.crop(corner)));
  }
}

TEST_P(EveryTarget, AProductWithQuantisedRowsMatchesAPlainLoop) {
  for (const ElementType type : {ElementType::I8, ElementType::U8, ElementType::I4, ElementType::U4}) {
    const bool isSigned = type == ElementType::I8 || type == ElementType::I4;
    const int bits = isPacked(type) ? 4 : 8;
    for (const Dims& size : {Dims{1, 576, 70}, Dims{1, 38, 3}, Dims{6, 96, 9}, Dims{70, 64, 80}}) {
      std::vector<float> left = test::someFloats(size[0] * size[1], 1);
      std::vector<float> scales(size[2]);
      std::vector<uint8_t> stored(size[2] * size[1] * bits / 8);
      std::vector<double> weights(size[2] * size[1]);
      for (int64_t i = 0; i < std::ssize(weights); ++i) {
        const int64_t code = (i * 37 + i / 11) % (1 << bits);
        stored[i * bits / 8] |= code << (i * bits % 8);
        scales[i / size[1]] = static_cast<float>(1 + i / size[1] % 3) / 1024;
        weights[i] = static_cast<double>(code - (isSigned && code >= 1 << (bits - 1) ? 1 << bits : 0)) *
                     scales[i / size[1]];
      }
      std::vector<float> product(size[0] * size[2]);
      const View bytes =
          View::dense(stored.data(), isPacked(type) ? ElementType::U8 : type, {size[2], size[1] * bits / 8});
      multiplyRows(matrix(left, size[0], size[1]), {bytes, type, matrix(scales, size[2], 1)},
                   matrix(product, size[0], size[2]));
      expectProduct(left, weights, matrix(product, size[0], size[2]));
    }
  }
}

}  // namespace
}  // namespace zesim::sim
