#pragma once

#include "sim/npu/graphs/graph.h"
#include "sim/npu/graphs/graph_simulator.h"

namespace zesim::sim {

// What the real driver has said of itself.
struct RealNpu {
  ze_driver_handle_t driver = nullptr;
  ze_api_version_t api{};
  uint32_t graphExtension = 0;
  const abi::ze_graph_dditable_ext_t* graphs = nullptr;  // null in the slots that it lacks
};

// What the program made a graph from.
struct GraphSource {
  abi::GraphFormat format;
  Bytes input;
  std::string_view buildFlags;
};

// What a shadow needs of a graph, besides the simulator's own build of it.
struct ShadowNotes {
  std::string obstacle;    // why there is no such build
  std::string machine;     // the device and its versions, for whoever reads of a difference
  ReleaseProfile release;  // that build points to it
};

// The mirror of a real driver's graph. Its arguments are as that driver describes them.
class RealGraph final : public Graph {
 public:
  RealGraph(const RealNpu& npu, ze_device_handle_t wrappedDevice, abi::ze_graph_handle_t handle,
            const GraphSource& source);

  // Null unless the target is shadow.
  [[nodiscard]] const std::shared_ptr<const GraphPayload>& payload() const { return payload_; }

 private:
  std::shared_ptr<const GraphPayload> payload_;
};

}  // namespace zesim::sim
