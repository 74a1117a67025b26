#pragma once

#include <thread>

#include "sim/driver/calls/single_user.h"
#include "sim/npu/graphs/binding.h"
#include "sim/npu/graphs/compiled_graph.h"

namespace zesim::sim {

class Graph : public Object {
 public:
  using Handle = abi::ze_graph_handle_t;
  static constexpr std::string_view kKind = "graph";

  // `binary` is what the graph hands out as its native binary, and `flags` says how it came to be (rule G9).
  Graph(std::shared_ptr<const CompiledGraph> compiled, Bytes binary, uint32_t flags);

  [[nodiscard]] const std::shared_ptr<const CompiledGraph>& compiled() const { return compiled_; }
  [[nodiscard]] const std::shared_ptr<const GraphSignature>& signature() const { return signature_; }
  [[nodiscard]] Bytes binary() const { return binary_; }
  [[nodiscard]] uint32_t flags() const { return flags_; }

  // These two are set before the graph is handed out.
  bool keepsStrides = false;  // when a mutation brings none (rule W4)
  std::shared_ptr<const void> memoryInContext;

  void setAddress(uint32_t index, const void* address);
  // Takes a chain of tensor and strides structs.
  void setChain(uint32_t index, const void* chain);
  // For an append.
  [[nodiscard]] std::vector<Binding> takeBindings();
  void retire() override;
  void endWithProcess() override { retire(); }

 protected:
  // For one that a real driver runs. It can be bound, but has nothing compiled.
  explicit Graph(std::shared_ptr<const GraphSignature> signature);

 private:
  // What has happened to an argument since the last append.
  struct SinceAppend {
    std::thread::id setter;
    std::thread::id displaced;  // a thread whose value another replaced
    bool hasStrides = false;
  };

  void set(uint32_t index, const void* value,
           const std::function<void(Binding&, const GraphSignature::Argument&)>& apply);

  std::shared_ptr<const GraphSignature> signature_;
  std::shared_ptr<const CompiledGraph> compiled_;
  Bytes binary_;
  uint32_t flags_ = 0;
  SingleUserMutex mutex_{kKind};
  std::vector<Binding> bindings_;
  std::vector<SinceAppend> sinceAppend_;
};

// An index beyond the arguments gives INVALID_ARGUMENT (rule A2).
void checkArgumentIndex(const GraphSignature& graph, uint32_t index);
const Argument& argumentAt(const CompiledGraph& graph, uint32_t index);

}  // namespace zesim::sim
