#pragma once

#include <span>

#include "tests/contract/contract.h"

namespace zesim::test {

// A context and a queue, reached as any program does: through the loader.
class RawDevice : public Contract {
 protected:
  explicit RawDevice(Kind kind);
  ~RawDevice() override;

  template <typename T = int32_t>
  std::span<T> allocate(size_t count) {
    return {static_cast<T*>(allocateBytes(count * sizeof(T))), count};
  }
  // Element i holds i.
  std::span<int32_t> counting(size_t count);
  void* allocateBytes(size_t size);

  ze_command_list_handle_t newList(bool isMutable = false, uint32_t flags = 0);
  ze_command_list_handle_t newImmediateList(uint32_t flags = 0);
  ze_command_queue_handle_t newQueue(ze_command_queue_mode_t mode = ZE_COMMAND_QUEUE_MODE_DEFAULT);
  ze_fence_handle_t newFence();
  // In a pool of its own, whose descriptor has that chain.
  ze_event_handle_t newEvent(const void* chain = nullptr);

  void barrier(ze_command_list_handle_t list) {
    must(ze.zeCommandListAppendBarrier(list, nullptr, 0, nullptr));
  }
  // Closes the list first.
  ze_result_t submit(ze_command_list_handle_t list, ze_fence_handle_t fence = nullptr);
  // Submits and waits. Returns the first failure.
  ze_result_t execute(ze_command_list_handle_t list);
  // Asks until the answer is not NOT_READY.
  static ze_result_t poll(const std::function<ze_result_t()>& query);

  // Such a loader crashes on a null or stale handle before the driver sees it (rule K16).
  [[nodiscard]] bool loaderWrapsHandles() const;
  // Each as "name version", with the minor version alone.
  [[nodiscard]] std::vector<std::string> extensions() const;
  [[nodiscard]] bool hasExtension(const std::string& start) const;

  DeviceInfo info{};
  ze_driver_handle_t driver = nullptr;
  ze_device_handle_t device = nullptr;
  ze_context_handle_t context = nullptr;
  ze_command_queue_handle_t queue = nullptr;
};

}  // namespace zesim::test
