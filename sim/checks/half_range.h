#pragma once

#include "sim/commands/completion.h"

namespace zesim::sim {

// Warns if a graph's values left the range of fp16.
void reportSaturation(const Completion& completion);

}  // namespace zesim::sim
