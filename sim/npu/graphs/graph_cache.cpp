#include "sim/npu/graphs/graph_cache.h"

#include <atomic>

#include "sim/core/system/environment.h"
#include "sim/core/text/text.h"

namespace zesim::sim {
namespace {

std::atomic<size_t>& currentLimit() {
  static std::atomic<size_t> bytes =
      parseNumber<size_t>(variable("ZE_INTEL_NPU_CACHE_SIZE")).value_or(size_t{4} << 30U);
  return bytes;
}

}  // namespace

DiskCache graphCache() { return {variable("ZE_INTEL_NPU_CACHE_DIR"), currentLimit()}; }
void setGraphCacheLimit(size_t bytes) { currentLimit() = bytes; }

}  // namespace zesim::sim
