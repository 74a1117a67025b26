#include "sim/npu/graphs/profiling.h"

namespace zesim::sim {

ProfilingQuery::ProfilingQuery(std::shared_ptr<ProfilingPool> pool, uint32_t index)
    : pool_(std::move(pool)), index_(index), times_(pool_->layers) {
  pool_->slots.take(index);
}

void ProfilingQuery::store(std::vector<LayerTime> times) {
  const std::scoped_lock lock(mutex_);
  times_ = std::move(times);
}

std::vector<LayerTime> ProfilingQuery::times() const {
  const std::scoped_lock lock(mutex_);
  return times_;
}

}  // namespace zesim::sim
