#include "tests/contract/npu.h"

namespace zesim::test {
namespace {

template <typename T>
std::string bytesOf(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

}  // namespace

ze_graph_argument_value_strides_t stridesStruct(const Strides& strides) {
  ze_graph_argument_value_strides_t value{};
  std::ranges::copy(strides, value.userStrides);
  return value;
}

Npu::Npu() : RawDevice(Kind::Npu) {
  must(ze.zeDriverGetExtensionFunctionAddress(driver, kGraphExtension, reinterpret_cast<void**>(&graphs)));
}

uint32_t Npu::importTypes() const {
  ze_device_external_memory_properties_t properties{ZE_STRUCTURE_TYPE_DEVICE_EXTERNAL_MEMORY_PROPERTIES};
  must(ze.zeDeviceGetExternalMemoryProperties(device, &properties));
  return properties.memoryAllocationImportTypes;
}

std::string Npu::container(const std::string& xml, const std::string& weights) const {
  ze_device_graph_properties_t properties{};
  must(graphs->pfnDeviceGetGraphProperties(device, &properties));
  return bytesOf(properties.compilerVersion) + bytesOf(uint32_t{2}) + bytesOf(xml.size()) + xml +
         bytesOf(weights.size()) + weights;
}

Npu::Creation Npu::create(const std::string& input, const std::string& buildFlags, GraphFormat format,
                          uint32_t flags) {
  // Older compilers insist on these (rule N5).
  const std::string allFlags =
      buildFlags.starts_with("--inputs")
          ? buildFlags
          : R"(--inputs_precisions="" --inputs_layouts="" --outputs_precisions="" --outputs_layouts="" )" +
                buildFlags;
  const ze_graph_desc_2_t descriptor{.format = format,
                                     .inputSize = input.size(),
                                     .pInput = reinterpret_cast<const uint8_t*>(input.data()),
                                     .pBuildFlags = allFlags.c_str(),
                                     .flags = flags};
  Creation creation{};
  creation.result = graphs->pfnCreate2(context, device, &descriptor, &creation.graph);
  uint32_t size = 0;
  must(graphs->pfnBuildLogGetString(nullptr, &size, nullptr));
  creation.log.resize(size);
  must(graphs->pfnBuildLogGetString(nullptr, &size, creation.log.data()));
  if (size > 0) creation.log.pop_back();
  return creation;
}

ze_graph_handle_t Npu::compile(const Ir& ir, const std::string& buildFlags) {
  const Creation creation = create(container(ir.xml(), ir.weights()), buildFlags);
  if (creation.result != ZE_RESULT_SUCCESS) throw std::runtime_error(creation.log);
  return creation.graph;
}

std::string Npu::nativeBinary(ze_graph_handle_t graph) {
  size_t size = 0;
  must(graphs->pfnGetNativeBinary(graph, &size, nullptr));
  std::string binary(size, '\0');
  must(graphs->pfnGetNativeBinary(graph, &size, reinterpret_cast<uint8_t*>(binary.data())));
  return binary;
}

ze_result_t Npu::import(void* address, size_t size, uint32_t flags) {
  const ze_external_memmap_sysmem_ext_desc_t memory{.pSystemMemory = address, .size = size};
  const ze_host_mem_alloc_desc_t descriptor{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC, &memory, flags};
  void* imported = nullptr;
  const ze_result_t result = ze.zeMemAllocHost(context, &descriptor, 1, 0, &imported);
  EXPECT_EQ(imported, result == ZE_RESULT_SUCCESS ? address : nullptr);
  return result;
}

void Npu::bind(ze_graph_handle_t graph, const std::vector<const void*>& addresses) {
  for (uint32_t i = 0; i < addresses.size(); ++i) must(graphs->pfnSetArgumentValue(graph, i, addresses[i]));
}

ze_result_t Npu::bind(ze_graph_handle_t graph, uint32_t index, const void* address, const Strides& strides) {
  ze_graph_argument_value_strides_t second = stridesStruct(strides);
  const ze_graph_argument_value_tensor_t first{.pNext = &second, .pTensor = address};
  return graphs->pfnSetArgumentValue2(graph, index, &first);
}

ze_result_t Npu::mutate(ze_command_list_handle_t list, uint64_t command, uint32_t index, const void* address,
                        const std::optional<Strides>& strides) const {
  const ze_graph_argument_value_strides_t second = stridesStruct(strides.value_or(Strides{}));
  const ze_mutable_graph_argument_exp_desc_t first{.stype = hasCoreMutation()
                                                                ? ze_mutable_graph_argument_exp_desc_t::kType
                                                                : kMutableGraphArgumentTypeDeprecated,
                                                   .pNext = strides ? &second : nullptr,
                                                   .commandId = command,
                                                   .argIndex = index,
                                                   .pArgValue = address};
  const ze_mutable_commands_exp_desc_t descriptor{.pNext = &first};
  return ze.zeCommandListUpdateMutableCommandsExp(list, &descriptor);
}

ze_result_t Npu::append(ze_command_list_handle_t list, ze_graph_handle_t graph) {
  return graphs->pfnAppendGraphExecute(list, graph, nullptr, nullptr, 0, nullptr);
}

ze_result_t Npu::execute(ze_graph_handle_t graph) {
  ze_command_list_handle_t list = newList();
  const ze_result_t appended = append(list, graph);
  return appended == ZE_RESULT_SUCCESS ? execute(list) : appended;
}

}  // namespace zesim::test
