#pragma once

#include <optional>

#include "context.h"

namespace zesim::detail {

// A command list that runs one graph, and remembers on what.
class GraphList : public List {
 public:
  GraphList(const Context& context, abi::ze_graph_handle_t graph, const std::vector<Argument>& arguments);

  // Dense memory for an argument, kept for later jobs.
  const View& staging(const std::shared_ptr<Context>& context, size_t argument);

  // Points the list at one view for each argument, with as few calls as the driver allows.
  Rebinding bind(const std::vector<const View*>& views);

 private:
  using Update = abi::ze_mutable_graph_argument_exp_desc_t;
  // A chain holds at most 20 structs (rule D3), and an argument with strides takes two (rule U3).
  static constexpr size_t kPerCall = 10;

  struct Bound {
    uint64_t memoryId = 0;
    const void* address = nullptr;
    std::array<uint32_t, abi::kArgumentDimensions> strides{};  // innermost first (rule S4)
    bool operator==(const Bound&) const = default;
  };
  [[nodiscard]] abi::ze_graph_argument_value_strides_t stridesOf(uint32_t argument) const;
  void record();
  void mutate();

  const Context& context_;
  abi::ze_graph_handle_t graph_;
  const std::vector<Argument>& arguments_;
  std::vector<Bound> bound_;
  std::vector<uint32_t> changed_;
  std::vector<std::optional<Buffer>> staging_;
  std::array<Update, kPerCall> updates_;
  std::array<abi::ze_graph_argument_value_strides_t, kPerCall> strides_;
  bool recorded_ = false;
  uint64_t commandId_ = 0;
};

}  // namespace zesim::detail
