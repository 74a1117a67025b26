#pragma once

#include "sim/core/system/disk_cache.h"

namespace zesim::sim {

// The driver's cache of compiled graphs, which ZE_INTEL_NPU_CACHE_DIR names (rule C1). Unlike Intel's it has
// no default folder, so that tests do not depend on what ran before them.
DiskCache graphCache();
void setGraphCacheLimit(size_t bytes);

}  // namespace zesim::sim
