#pragma once

#include "sim/graph/plan/geometry/distribution.h"
#include "sim/graph/plan/tiling/layer_form.h"

namespace zesim::sim {

// Splits boxes of one layer's result over the clusters, and counts the memory that this takes in each.
class Splitter {
 public:
  Splitter(const Plan& plan, const Layer& layer, const DeviceProfile& device)
      : plan_(plan), layer_(layer), rules_(*device.tiling), form_(LayerForm::of(plan, layer, device)) {}

  [[nodiscard]] const LayerForm& form() const { return form_; }
  [[nodiscard]] const Dims& shape() const { return plan_.values[layer_.result].shape; }
  [[nodiscard]] int clusters() const { return plan_.clusters; }
  [[nodiscard]] int64_t budget() const { return rules_.budget; }
  // 1 on every axis but the channels of a DPU op.
  [[nodiscard]] Dims alignment() const;
  // How many times a strategy could give every cluster a part of its axis.
  [[nodiscard]] int64_t roundsOf(Strategy strategy) const;

  // Nothing if the strategy is illegal for this box.
  [[nodiscard]] std::optional<Piece> split(Strategy strategy, const Box& box) const;

 private:
  [[nodiscard]] std::optional<std::vector<Share>> shareResult(Strategy strategy, const Dims& shape) const;
  [[nodiscard]] std::optional<int64_t> slidingInputElements(Strategy strategy, const Box& box) const;
  [[nodiscard]] int64_t operandElements(size_t operand, const Piece& piece) const;
  [[nodiscard]] int64_t packedBytes(std::vector<int64_t> buffers) const;

  const Plan& plan_;
  const Layer& layer_;
  const TilingProfile& rules_;
  LayerForm form_;
};

Segment makeSegment(const Layer& layer, int cluster, const Box& result);

}  // namespace zesim::sim
