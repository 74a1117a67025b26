#pragma once

#include "sim/driver/calls/handles.h"
#include "sim/driver/objects/slots.h"
#include "sim/graph/ir/model.h"
#include "zesim/abi/npu.h"

namespace zesim::sim {

// Host time, which says nothing about the device's speed.
struct LayerTime {
  LayerLabel label;
  uint64_t endNanoseconds;  // from the start of the run
};

struct ProfilingPool : Object {
  using Handle = abi::ze_graph_profiling_pool_handle_t;
  static constexpr std::string_view kKind = "profiling pool";

  ProfilingPool(uint32_t count, std::vector<LayerTime> notRun)
      : slots(count, ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE), layers(std::move(notRun)) {}

  Slots slots;
  std::vector<LayerTime> layers;
};

class ProfilingQuery : public Object {
 public:
  using Handle = abi::ze_graph_profiling_query_handle_t;
  static constexpr std::string_view kKind = "profiling query";

  ProfilingQuery(std::shared_ptr<ProfilingPool> pool, uint32_t index);
  void retire() override { pool_->slots.giveBack(index_); }

  void store(std::vector<LayerTime> times);
  [[nodiscard]] std::vector<LayerTime> times() const;

 private:
  std::shared_ptr<ProfilingPool> pool_;
  uint32_t index_;
  mutable std::mutex mutex_;
  std::vector<LayerTime> times_;
};

}  // namespace zesim::sim
