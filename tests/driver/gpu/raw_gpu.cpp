#include "tests/driver/gpu/raw_gpu.h"

#include "sim/core/system/files.h"

namespace zesim::test {

RawGpu::RawGpu() : RawDevice(Kind::Gpu) {
  const std::string spirv =
      sim::readFile(std::filesystem::canonical("/proc/self/exe").replace_filename("driver-kernels.spv"));
  const ze_module_desc_t descriptor{ZE_STRUCTURE_TYPE_MODULE_DESC, nullptr, ZE_MODULE_FORMAT_IL_SPIRV,
                                    spirv.size(), reinterpret_cast<const uint8_t*>(spirv.data())};
  must(ze.zeModuleCreate(context, device, &descriptor, &module, nullptr));
}

ze_kernel_handle_t RawGpu::kernel(const char* name, ze_kernel_indirect_access_flags_t indirectAccess) {
  const ze_kernel_desc_t descriptor{.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = name};
  ze_kernel_handle_t created = nullptr;
  must(ze.zeKernelCreate(module, &descriptor, &created));
  must(ze.zeKernelSetIndirectAccess(created, indirectAccess));
  return created;
}

ze_result_t RawGpu::launch(ze_command_list_handle_t list, ze_kernel_handle_t launched, uint32_t items,
                           const std::vector<Argument>& arguments, Events events) {
  for (uint32_t i = 0; i < arguments.size(); ++i) {
    std::visit(
        [&](const auto& value) { must(ze.zeKernelSetArgumentValue(launched, i, sizeof value, &value)); },
        arguments[i]);
  }
  must(ze.zeKernelSetGroupSize(launched, 1, 1, 1));
  const ze_group_count_t groups{items, 1, 1};
  return ze.zeCommandListAppendLaunchKernel(list, launched, &groups, events.signal,
                                            events.wait == nullptr ? 0 : 1, &events.wait);
}

void RawGpu::fill(ze_command_list_handle_t list, std::span<int32_t> to, int32_t value, Events events) {
  must(ze.zeCommandListAppendMemoryFill(list, to.data(), &value, sizeof value, to.size_bytes(), events.signal,
                                        events.wait == nullptr ? 0 : 1, &events.wait));
}

ze_result_t RawGpu::copy(ze_command_list_handle_t list, std::span<int32_t> to, const void* from,
                         Events events) {
  return ze.zeCommandListAppendMemoryCopy(list, to.data(), from, to.size_bytes(), events.signal,
                                          events.wait == nullptr ? 0 : 1, &events.wait);
}

std::span<uint64_t> RawGpu::tableOf(const void* target) {
  const auto table = allocate<uint64_t>(1);
  table[0] = reinterpret_cast<uint64_t>(target);
  return table;
}

}  // namespace zesim::test
