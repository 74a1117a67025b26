#include "tests/contract/raw_device.h"

#include <dlfcn.h>
#include <level_zero/loader/ze_loader.h>

#include <numeric>
#include <thread>

namespace zesim::test {

RawDevice::RawDevice(Kind kind) {
  const Device opened = Device::open(kind);
  info = opened.info();
  driver = opened.native().driver;
  device = opened.native().device;
  const ze_context_desc_t descriptor{ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  must(ze.zeContextCreate(driver, &descriptor, &context));
  queue = newQueue();
}

RawDevice::~RawDevice() { EXPECT_OK(ze.zeContextDestroy(context)); }

ze_command_list_handle_t RawDevice::newImmediateList(uint32_t flags) {
  const ze_command_queue_desc_t descriptor{.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                           .flags = flags,
                                           .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
  ze_command_list_handle_t list = nullptr;
  must(ze.zeCommandListCreateImmediate(context, device, &descriptor, &list));
  return list;
}

ze_result_t RawDevice::poll(const std::function<ze_result_t()>& query) {
  ze_result_t result = query();
  for (; result == ZE_RESULT_NOT_READY; result = query()) std::this_thread::yield();
  return result;
}

bool RawDevice::loaderWrapsHandles() const {
  auto* translate = reinterpret_cast<decltype(&zelLoaderTranslateHandle)>(
      dlsym(dlopen("libze_loader.so.1", RTLD_NOW | RTLD_NOLOAD), "zelLoaderTranslateHandle"));
  void* own = nullptr;
  return translate == nullptr || translate(ZEL_HANDLE_DEVICE, device, &own) != ZE_RESULT_SUCCESS ||
         own != device;
}

std::vector<std::string> RawDevice::extensions() const {
  uint32_t count = 0;
  must(ze.zeDriverGetExtensionProperties(driver, &count, nullptr));
  std::vector<ze_driver_extension_properties_t> found(count);
  must(ze.zeDriverGetExtensionProperties(driver, &count, found.data()));
  std::vector<std::string> names(count);
  std::ranges::transform(found, names.begin(), [](const auto& extension) {
    return extension.name + (' ' + std::to_string(ZE_MINOR_VERSION(extension.version)));
  });
  return names;
}

bool RawDevice::hasExtension(const std::string& start) const {
  return std::ranges::any_of(extensions(), [&](const std::string& name) { return name.starts_with(start); });
}

std::span<int32_t> RawDevice::counting(size_t count) {
  const auto values = allocate(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

void* RawDevice::allocateBytes(size_t size) {
  const ze_host_mem_alloc_desc_t descriptor{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
  void* memory = nullptr;
  must(ze.zeMemAllocHost(context, &descriptor, size, 0, &memory));
  return memory;
}

ze_command_list_handle_t RawDevice::newList(bool isMutable, uint32_t flags) {
  const abi::ze_mutable_command_list_exp_desc_t mutability;
  const ze_command_list_desc_t descriptor{ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC,
                                          isMutable ? &mutability : nullptr, 0, flags};
  ze_command_list_handle_t list = nullptr;
  must(ze.zeCommandListCreate(context, device, &descriptor, &list));
  return list;
}

ze_command_queue_handle_t RawDevice::newQueue(ze_command_queue_mode_t mode) {
  const ze_command_queue_desc_t descriptor{.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, .mode = mode};
  ze_command_queue_handle_t created = nullptr;
  must(ze.zeCommandQueueCreate(context, device, &descriptor, &created));
  return created;
}

ze_fence_handle_t RawDevice::newFence() {
  const ze_fence_desc_t descriptor{ZE_STRUCTURE_TYPE_FENCE_DESC};
  ze_fence_handle_t fence = nullptr;
  must(ze.zeFenceCreate(queue, &descriptor, &fence));
  return fence;
}

ze_event_handle_t RawDevice::newEvent(const void* chain) {
  const ze_event_pool_desc_t poolDescriptor{ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, chain,
                                            ZE_EVENT_POOL_FLAG_HOST_VISIBLE, 1};
  const ze_event_desc_t descriptor{ZE_STRUCTURE_TYPE_EVENT_DESC};
  ze_event_pool_handle_t pool = nullptr;
  ze_event_handle_t event = nullptr;
  must(ze.zeEventPoolCreate(context, &poolDescriptor, 1, &device, &pool));
  must(ze.zeEventCreate(pool, &descriptor, &event));
  return event;
}

ze_result_t RawDevice::submit(ze_command_list_handle_t list, ze_fence_handle_t fence) {
  must(ze.zeCommandListClose(list));
  return ze.zeCommandQueueExecuteCommandLists(queue, 1, &list, fence);
}

ze_result_t RawDevice::execute(ze_command_list_handle_t list) {
  ze_fence_handle_t fence = newFence();
  ze_result_t result = submit(list, fence);
  if (result == ZE_RESULT_SUCCESS) result = ze.zeFenceHostSynchronize(fence, UINT64_MAX);
  must(ze.zeFenceDestroy(fence));
  return result;
}

}  // namespace zesim::test
