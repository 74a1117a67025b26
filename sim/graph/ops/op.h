#pragma once

#include <limits>
#include <span>
#include <vector>

#include "sim/core/tensor/view.h"

namespace zesim::sim {

struct SlidingWindow;

// A box of a tensor, and where in the tensor it lies.
struct Window {
  View view;
  Dims origin;

  [[nodiscard]] Box box() const { return {origin, view.shape}; }
};

// Computes one output of one layer of the IR, a box at a time. CONTRIBUTING.md shows how to add one.
class Op {
 public:
  enum class Kind {
    Computes,  // makes new numbers, so floats are rounded afterwards
    Moves,     // only rearranges or selects elements
    Reshapes,  // needs no work if its operand is dense and row-major
    Keeps,     // needs no work: the operand's elements already are the result
  };
  // How the result should lie in memory.
  enum class Order { RowMajor, ChannelsLast, LikeOperands };

  struct Limits {
    float low = -std::numeric_limits<float>::infinity();
    float high = std::numeric_limits<float>::infinity();
  };

  struct Traits {
    // The inputs that are read at run time. Others, such as axes, were read when the op was made.
    std::vector<size_t> operands = {0};
    Kind kind = Kind::Computes;
    Order order = Order::RowMajor;
    // Axes of the result that every box must span.
    Dims wholeAxes;
    // Roughly, multiplications for each element of the result.
    int64_t effort = 1;
    // Operands from this one on are parameters, which the device does not round to fp16.
    size_t firstParameter = SIZE_MAX;
    // If not empty, why the rules of Intel's compiler for cutting a layer do not cover it.
    std::string_view notModelled;
    // Of ReLU and Clamp, which may become part of the layer before them.
    Limits limits;
    // Whether it does nothing but copy(), so that its result may have any type and strides.
    bool onlyCopies = false;
    // Whether it gives a boolean for each element.
    bool compares = false;
    // If operand 1 holds indices: the lengths of the axes that they select from, in turns.
    Dims indexedLengths;
  };

  explicit Op(Traits traits) : traits_(std::move(traits)) {}
  Op(const Op&) = delete;
  Op& operator=(const Op&) = delete;
  virtual ~Op() = default;

  [[nodiscard]] const Traits& traits() const { return traits_; }
  // Null unless the op is a convolution or pooling.
  [[nodiscard]] virtual const SlidingWindow* sliding() const { return nullptr; }

  // Whether it can compute any rows of that axis of its result, even of one in Traits::wholeAxes, and what a
  // row gets depends only on its windows, not on its position.
  [[nodiscard]] virtual bool treatsAlike(size_t /*axis*/) const { return traits_.onlyCopies; }

  // Called before the first compute(), for what mere planning does not need.
  virtual void prepare() const {}

  // The box of an operand, numbered as in Traits::operands, that computing `result` reads.
  [[nodiscard]] virtual Box window(size_t operand, const Box& result) const = 0;

  // The first operand that computing `result` reads, and the one after the last.
  [[nodiscard]] virtual std::pair<size_t, size_t> operandsFor(const Box& /*result*/) const {
    return {0, traits_.operands.size()};
  }

  // It gets the windows of those operands. They have any strides, and floats of any width. Several boxes may
  // be computed at once, and an element's bits must not depend on the box that it is computed in.
  virtual void compute(std::span<const Window> operands, const Window& result) const = 0;

 private:
  Traits traits_;
};

// An op that is never cut, and reads all of each operand.
class WholeOp : public Op {
 public:
  WholeOp(Traits traits, std::vector<Dims> operandShapes, size_t rank);
  [[nodiscard]] Box window(size_t operand, const Box& /*result*/) const final {
    return Box::whole(shapes_[operand]);
  }

 private:
  std::vector<Dims> shapes_;
};

// An operand that repeats to fill the result. Its axis i is the result's `axes[i]`, unless it has length 1.
struct Stretched {
  Dims shape;
  Dims axes;

  // With its first axis at `first`, and the others following.
  static Stretched from(const Dims& shape, size_t first);
  [[nodiscard]] Box window(const Box& result) const;
  [[nodiscard]] View over(const View& window, const Dims& result) const;
};

// For an element-wise op with a result of `rank`: whether that operand is the same all along that axis.
bool repeatsAlong(const Op& op, size_t operand, size_t rank, size_t axis);
// Whether it varies along no axis but that of the channels.
bool isPerChannel(const Op& op, size_t operand, size_t rank, size_t channels);

// 0, 1, ..., count - 1.
std::vector<size_t> firstInputs(size_t count);

// For ops on stacks of matrices. The first `batchRank` axes of an operand of `shape` are broadcast, as
// in numpy, to the first `resultBatchRank` axes of `result`; its other axes are read whole.
Box stackWindow(const Dims& shape, size_t batchRank, const Box& result, size_t resultBatchRank);
// Stretches all but the last two axes to `batch`.
View broadcastStack(const View& matrices, const Dims& batch);

// The axes below `rank` that are not among `axes`, and then those that are.
Dims withAxesLast(size_t rank, const Dims& axes);
// `axes`, and then the other axes below `rank`.
Dims withAxesFirst(size_t rank, Dims axes);

}  // namespace zesim::sim
