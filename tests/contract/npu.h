#pragma once

#include "tests/contract/raw_device.h"
#include "tests/support/ir.h"
#include "zesim/abi/npu.h"

#define NEEDS_STRIDES NEEDS(info.strides, "strides")
#define NEEDS_MUTATION NEEDS(info.mutableLists != 0, "mutable lists, in the driver and the loader")
#define NEEDS_IMPORT NEEDS((importTypes() & kImportStandardAllocation) != 0, "the import of system memory")
#define NEEDS_GRAPH_EXTENSION(minor) \
  NEEDS(hasGraphExtension(minor), "version 1." #minor " of the graph extension")
#define NEEDS_LATER_STRIDES \
  NEEDS(info.strides && !info.isFirstWithStrides(), "strides, on a driver after 1.30.0")
#define ON_THE_LATE_SCHEDULE ONLY_SIMULATED("it depends on when a job runs")

namespace zesim::test {

using namespace zesim::abi;

using Strides = std::array<uint32_t, kArgumentDimensions>;
ze_graph_argument_value_strides_t stridesStruct(const Strides& strides);

inline constexpr const char* kAllStrided = R"(--config NPU_ENABLE_STRIDES_FOR="a,b,out")";

class Npu : public RawDevice {
 protected:
  Npu();

  struct Creation {
    ze_result_t result;
    ze_graph_handle_t graph;
    std::string log;
  };
  [[nodiscard]] std::string container(const std::string& xml, const std::string& weights = "") const;
  Creation create(const std::string& input, const std::string& buildFlags = "",
                  GraphFormat format = GraphFormat::NgraphLite, uint32_t flags = 0);
  ze_graph_handle_t compile(const Ir& ir, const std::string& buildFlags = "");
  std::string nativeBinary(ze_graph_handle_t graph);

  ze_result_t import(void* address, size_t size, uint32_t flags = 0);

  // Sets the arguments in order.
  void bind(ze_graph_handle_t graph, const std::vector<const void*>& addresses);
  ze_result_t bind(ze_graph_handle_t graph, uint32_t index, const void* address, const Strides& strides);
  ze_result_t mutate(ze_command_list_handle_t list, uint64_t command, uint32_t index, const void* address,
                     const std::optional<Strides>& strides = {}) const;
  ze_result_t append(ze_command_list_handle_t list, ze_graph_handle_t graph);
  using RawDevice::execute;
  ze_result_t execute(ze_graph_handle_t graph);

  // The build flags that enable strides, where there are any.
  [[nodiscard]] std::string stridesFor(const std::string& names) const {
    return info.strides ? "--config NPU_ENABLE_STRIDES_FOR=\"" + names + '"' : "";
  }
  [[nodiscard]] bool hasGraphExtension(uint32_t minor) const {
    return info.graphExtension >= ZE_MAKE_VERSION(1, minor);
  }
  [[nodiscard]] bool hasCoreMutation() const { return info.mutableLists >= ZE_MAKE_VERSION(1, 1); }
  // Meteor Lake or Arrow Lake.
  [[nodiscard]] bool isPlatform3720() const { return info.id == 0x7d1d || info.id == 0xad1d; }
  [[nodiscard]] uint32_t importTypes() const;

  ze_graph_dditable_ext_t* graphs = nullptr;
};

}  // namespace zesim::test
