#pragma once

#include "sim/core/system/pages.h"
#include "sim/graph/ops/site.h"

namespace zesim::sim {

struct Constant {
  View view;                         // dense and row-major, of any float type for a float tensor
  std::shared_ptr<std::byte> owner;  // null if `view` lies in the model's weights

  static Constant allocate(ElementType type, const Dims& shape) {
    auto memory = allocateBytes(shape.product() * sizeOf(type));
    return {View::dense(memory.get(), type, shape), memory};
  }
};

// Activations are kept as f32 whatever their declared width, since the vector loops want that.
constexpr ElementType storageFor(ElementType declared) {
  return isFloat(declared) ? ElementType::F32 : unpacked(declared);
}

// A dense copy, of the type that storageFor() gives.
Constant storedCopy(const View& view);

// Whether the op's result is the memory of its operand.
bool onlyRecasts(const Op& op);

// The op's whole result. It is of the declared type, and not rounded further: the compiler folds constants
// before it lowers to fp16.
Constant evaluate(const Op& op, std::span<const Constant> operands, const TensorType& type);

}  // namespace zesim::sim
