#pragma once

#include "sim/npu/binding.h"
#include "sim/npu/compiled_graph.h"

namespace zesim::sim {

class Graph : public Object {
 public:
  using Handle = abi::ze_graph_handle_t;
  static constexpr std::string_view kKind = "graph";

  // `binary` is what the graph hands out as its native binary, and `flags` says how it came to be (rule G9).
  Graph(std::shared_ptr<const CompiledGraph> compiled, Bytes binary, uint32_t flags);

  [[nodiscard]] const std::shared_ptr<const CompiledGraph>& compiled() const { return compiled_; }
  [[nodiscard]] Bytes binary() const { return binary_; }
  [[nodiscard]] uint32_t flags() const { return flags_; }

  void setAddress(uint32_t index, const void* address);
  // Takes a chain of tensor and strides structs.
  void setChain(uint32_t index, const void* chain);
  [[nodiscard]] std::vector<Binding> bindings() const;

 private:
  Binding& beginSet(uint32_t index, const void* value);

  std::shared_ptr<const CompiledGraph> compiled_;
  Bytes binary_;
  uint32_t flags_;
  mutable std::mutex mutex_;
  std::vector<Binding> bindings_;
};

// Rule A2.
const Argument& argumentAt(const CompiledGraph& graph, uint32_t index);

}  // namespace zesim::sim
