// Binds a 4x8 window of a 16x64 frame with strides in bytes, where the driver wants elements.
// Intel's driver accepts that, and reads beyond the frame.
#include <cstdio>
#include <cstdlib>
#include <string>

#include "zesim/abi/graph.h"

namespace {

using namespace zesim::abi;

constexpr std::string_view kModel = R"(<net name="copy" version="11"><layers>
  <layer id="0" name="window" type="Parameter" version="opset1"><data shape="4,8" element_type="f32"/>
    <output><port id="0" precision="FP32"><dim>4</dim><dim>8</dim></port></output></layer>
  <layer id="1" name="out" type="Result" version="opset1">
    <input><port id="0" precision="FP32"><dim>4</dim><dim>8</dim></port></input></layer>
  </layers><edges><edge from-layer="0" from-port="0" to-layer="1" to-port="0"/></edges></net>)";

void check(ze_result_t result) {
  if (result == ZE_RESULT_SUCCESS) return;
  std::fprintf(stderr, "A Level Zero call failed with %#x.\n", result);
  std::exit(EXIT_FAILURE);
}

template <typename T>
std::string bytesOf(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

}  // namespace

int main() {
  uint32_t one = 1;
  ze_driver_handle_t driver = nullptr;
  ze_device_handle_t device = nullptr;
  ze_context_handle_t context = nullptr;
  ze_graph_dditable_ext_t* graphs = nullptr;
  const ze_context_desc_t contextDescriptor{ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  check(zeInit(ZE_INIT_FLAG_VPU_ONLY));
  check(zeDriverGet(&one, &driver));
  check(zeDeviceGet(driver, &one, &device));
  check(zeContextCreate(driver, &contextDescriptor, &context));
  check(zeDriverGetExtensionFunctionAddress(driver, kGraphExtension, reinterpret_cast<void**>(&graphs)));

  ze_device_graph_properties_t properties{};
  check(graphs->pfnDeviceGetGraphProperties(device, &properties));
  const std::string container = bytesOf(properties.compilerVersion) + bytesOf(uint32_t{2}) +
                                bytesOf(uint64_t{kModel.size()}) + std::string(kModel) + bytesOf(uint64_t{0});
  const ze_graph_desc_2_t graphDescriptor{.format = GraphFormat::NgraphLite,
                                          .inputSize = container.size(),
                                          .pInput = reinterpret_cast<const uint8_t*>(container.data()),
                                          .pBuildFlags = R"(--config NPU_ENABLE_STRIDES_FOR="window")"};
  ze_graph_handle_t graph = nullptr;
  check(graphs->pfnCreate2(context, device, &graphDescriptor, &graph));

  constexpr uint32_t kRowBytes = 64 * sizeof(float);
  const ze_host_mem_alloc_desc_t memory{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
  void* frame = nullptr;
  void* out = nullptr;
  check(zeMemAllocHost(context, &memory, size_t{16} * kRowBytes, 0, &frame));
  check(zeMemAllocHost(context, &memory, sizeof(float) * 4 * 8, 0, &out));

  ze_graph_argument_value_strides_t strides{.userStrides = {sizeof(float), kRowBytes}};  // should be {1, 64}
  const ze_graph_argument_value_tensor_t window{.pNext = &strides,
                                                .pTensor = static_cast<char*>(frame) + size_t{8} * kRowBytes};
  check(graphs->pfnSetArgumentValue2(graph, 0, &window));
  check(graphs->pfnSetArgumentValue(graph, 1, out));

  ze_command_list_handle_t list = nullptr;
  ze_command_queue_handle_t queue = nullptr;
  const ze_command_list_desc_t listDescriptor{ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC};
  const ze_command_queue_desc_t queueDescriptor{ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC};
  check(zeCommandListCreate(context, device, &listDescriptor, &list));
  check(graphs->pfnAppendGraphExecute(list, graph, nullptr, nullptr, 0, nullptr));
  check(zeCommandListClose(list));
  check(zeCommandQueueCreate(context, device, &queueDescriptor, &queue));
  check(zeCommandQueueExecuteCommandLists(queue, 1, &list, nullptr));
  std::puts("The driver accepted strides in bytes without a word, as Intel's does.");
  // Like many programs, this one does not look at what its wait returns.
  zeCommandQueueSynchronize(queue, UINT64_MAX);
}
