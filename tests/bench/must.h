#pragma once

#include "zesim/runtime.h"

namespace zesim::bench {

inline void must(ze_result_t result) {
  if (result != ZE_RESULT_SUCCESS) throw Error("A raw call", result, "");
}

}  // namespace zesim::bench
