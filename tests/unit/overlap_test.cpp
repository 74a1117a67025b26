#include "sim/core/tensor/overlap.h"

#include <gtest/gtest.h>

#include <set>
#include <span>

#include "tests/support/random.h"

namespace zesim::sim {
namespace {

using test::anyOf;

View anyView(std::span<std::byte> memory) {
  View view{&memory[*anyOf(0, 40)], *rc::gen::element(ElementType::U8, ElementType::F16, ElementType::F32)};
  for (int axis = *anyOf(1, 4); axis > 0; --axis) {
    view.shape.append(*anyOf(1, 4));
    view.strides.append(*anyOf(0, 9));
  }
  return view;
}

std::set<const std::byte*> bytesOf(const View& view) {
  std::set<const std::byte*> bytes;
  forEachIndex(view.shape, [&](const Dims& index) {
    for (int64_t i = 0; i < sizeOf(view.type); ++i) bytes.insert(view.at(index) + i);
  });
  return bytes;
}

TEST(Overlap, AgreesWithListingEveryByte) {
  std::vector<std::byte> memory(512);
  EXPECT_TRUE(rc::check([&] {
    for (int round = 0; round < 10; ++round) {
      const View first = anyView(memory);
      const View second = anyView(memory);
      const auto own = bytesOf(first);
      RC_ASSERT(overlapsItself(first) == (std::ssize(own) < first.elements() * sizeOf(first.type)));
      RC_ASSERT(shareBytes(first, second) ==
                std::ranges::any_of(bytesOf(second), [&](auto* byte) { return own.contains(byte); }));
    }
  }));
}

}  // namespace
}  // namespace zesim::sim
