// One kernel reads what another writes, with nothing between them. A GPU may run the two at once, so the
// result is right on most runs. Any argument adds the barrier.
#include <level_zero/ze_api.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <vector>

namespace {

void check(ze_result_t result) {
  if (result == ZE_RESULT_SUCCESS) return;
  std::fprintf(stderr, "A Level Zero call failed with %#x.\n", result);
  std::exit(EXIT_FAILURE);
}

}  // namespace

int main(int argc, char** /*argv*/) {
  uint32_t one = 1;
  ze_driver_handle_t driver = nullptr;
  ze_device_handle_t device = nullptr;
  ze_context_handle_t context = nullptr;
  const ze_context_desc_t contextDescriptor{ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  check(zeInit(ZE_INIT_FLAG_GPU_ONLY));
  check(zeDriverGet(&one, &driver));
  check(zeDeviceGet(driver, &one, &device));
  check(zeContextCreate(driver, &contextDescriptor, &context));

  std::ifstream file(KERNEL_FILE, std::ios::binary);
  const std::vector<uint8_t> spirv(std::istreambuf_iterator<char>(file), {});
  const ze_module_desc_t moduleDescriptor{ZE_STRUCTURE_TYPE_MODULE_DESC, nullptr, ZE_MODULE_FORMAT_IL_SPIRV,
                                          spirv.size(), spirv.data()};
  ze_module_handle_t module = nullptr;
  check(zeModuleCreate(context, device, &moduleDescriptor, &module, nullptr));

  constexpr uint32_t kCount = 256;
  const ze_host_mem_alloc_desc_t memory{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
  void* x = nullptr;
  void* y = nullptr;
  check(zeMemAllocHost(context, &memory, kCount * sizeof(int), 0, &x));
  check(zeMemAllocHost(context, &memory, kCount * sizeof(int), 0, &y));

  ze_command_list_handle_t list = nullptr;
  const ze_command_list_desc_t listDescriptor{ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC};
  check(zeCommandListCreate(context, device, &listDescriptor, &list));
  const auto launch = [&](const char* name, const std::vector<void*>& arguments) {
    const ze_kernel_desc_t descriptor{ZE_STRUCTURE_TYPE_KERNEL_DESC, nullptr, 0, name};
    const ze_group_count_t groups{kCount / 64, 1, 1};
    ze_kernel_handle_t kernel = nullptr;
    check(zeKernelCreate(module, &descriptor, &kernel));
    check(zeKernelSetGroupSize(kernel, 64, 1, 1));
    for (uint32_t i = 0; i < arguments.size(); ++i)
      check(zeKernelSetArgumentValue(kernel, i, sizeof(void*), &arguments[i]));
    check(zeCommandListAppendLaunchKernel(list, kernel, &groups, nullptr, 0, nullptr));
  };
  launch("square", {x});
  if (argc > 1) check(zeCommandListAppendBarrier(list, nullptr, 0, nullptr));
  launch("reverse", {x, y});
  check(zeCommandListClose(list));

  ze_command_queue_handle_t queue = nullptr;
  const ze_command_queue_desc_t queueDescriptor{ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC};
  check(zeCommandQueueCreate(context, device, &queueDescriptor, &queue));
  check(zeCommandQueueExecuteCommandLists(queue, 1, &list, nullptr));
  check(zeCommandQueueSynchronize(queue, UINT64_MAX));
  std::printf("y[0] is %d, and 255 squared is 65025.\n", *static_cast<int*>(y));
}
