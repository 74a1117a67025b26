#pragma once

#include "sim/driver/calls/handles.h"

namespace zesim::sim {

template <typename LogHandle>
struct BuildLog : Object {
  using Handle = LogHandle;
  static constexpr std::string_view kKind = "build log";
  std::string text;
};

}  // namespace zesim::sim
