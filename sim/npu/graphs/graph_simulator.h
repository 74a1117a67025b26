#pragma once

#include "sim/driver/objects/own_memory.h"
#include "sim/npu/graphs/compiled_graph.h"
#include "sim/npu/graphs/profiling.h"
#include "sim/schedule/backend.h"

namespace zesim::sim {

struct ShadowNotes;

struct GraphPayload {
  // It comes first, since the graph points into it. Null on the simulator.
  std::shared_ptr<const ShadowNotes> shadow;
  std::shared_ptr<const CompiledGraph> graph;
  std::shared_ptr<ProfilingQuery> query;  // may be null
  std::shared_ptr<OwnMemory> ownMemory;   // of the context. Null under a real driver
};

// The NPU's back end.
std::unique_ptr<Backend> makeGraphSimulator();

// How long this process has kept the device busy with graphs.
uint64_t busyNanoseconds();

}  // namespace zesim::sim
