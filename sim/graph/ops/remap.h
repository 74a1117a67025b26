#pragma once

#include <functional>

#include "sim/graph/ops/op.h"

namespace zesim::sim {

// Takes each element from a position that is worked out for each axis by itself.
class Remap final : public Op {
 public:
  // Gives kOutside for elements that take the value of a second operand, or without one 0.
  using Source = std::function<int64_t(size_t axis, int64_t position)>;
  static constexpr int64_t kOutside = -1;

  struct Map {
    Dims shape;  // of the operand
    Dims axes;   // on the others, each element stays where it is
    Source source;
    bool ascends = false;
  };

  explicit Remap(Map map, std::vector<size_t> operands = {0})
      : Op({.operands = std::move(operands), .kind = Kind::Moves, .order = Order::LikeOperands}),
        map_(std::move(map)) {}

  [[nodiscard]] Box window(size_t operand, const Box& result) const override;
  void compute(std::span<const Window> operands, const Window& result) const override;

 private:
  Map map_;
};

}  // namespace zesim::sim
