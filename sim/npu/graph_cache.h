#pragma once

#include "sim/core/system/disk_cache.h"

namespace zesim::sim {

// The driver's cache of compiled graphs (rules C1 and C2). Unlike Intel's it has no default folder, so
// that tests do not depend on what ran before them.
DiskCache graphCache();
void setGraphCacheLimit(size_t bytes);

}  // namespace zesim::sim
