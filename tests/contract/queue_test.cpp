#include <thread>

#include "tests/contract/npu.h"

namespace zesim::test {
namespace {

class Queue : public Npu {
 protected:
  Queue() { cells[0] = 7; }

  // Copies cell `from` into the next.
  ze_result_t appendStep(ze_command_list_handle_t list, size_t from, ze_event_handle_t signal = nullptr,
                         ze_event_handle_t wait = nullptr) {
    return ze.zeCommandListAppendMemoryCopy(list, &cells[from + 1], &cells[from], 4, signal,
                                            wait == nullptr ? 0 : 1, &wait);
  }
  ze_command_list_handle_t step(size_t from, ze_event_handle_t signal = nullptr,
                                ze_event_handle_t wait = nullptr) {
    ze_command_list_handle_t list = newList();
    must(appendStep(list, from, signal, wait));
    return list;
  }
  ze_command_list_handle_t stepAfterBarrier(size_t from) {
    ze_command_list_handle_t list = newList();
    barrier(list);
    must(appendStep(list, from));
    return list;
  }

  std::span<int32_t> cells = allocate(3);
  ze_fence_handle_t fence = newFence();
};

TEST_F(Queue, AJobRunsAtItsWaitOnWhatMemoryHoldsThen) {
  ON_THE_LATE_SCHEDULE;
  EXPECT_OK(submit(step(0), fence));
  EXPECT_THAT(cells, ElementsAre(7, 0, 0));
  cells[0] = 8;
  // A query sets the job going, and does not wait for it.
  EXPECT_NOT_READY(ze.zeFenceQueryStatus(fence));
  EXPECT_OK(poll([&] { return ze.zeFenceQueryStatus(fence); }));
  EXPECT_THAT(cells, ElementsAre(8, 8, 0));
}

TEST_F(Queue, Q8_AWaitRunsEarlierJobsButNoLaterOnes) {
  ON_THE_LATE_SCHEDULE;
  EXPECT_OK(ze.zeCommandQueueSynchronize(queue, 0));
  must(submit(step(0), fence));
  must(submit(stepAfterBarrier(1)));
  EXPECT_OK(ze.zeFenceHostSynchronize(fence, UINT64_MAX));
  EXPECT_THAT(cells, ElementsAre(7, 7, 0));
  EXPECT_OK(ze.zeCommandQueueSynchronize(queue, UINT64_MAX));
  EXPECT_THAT(cells, ElementsAre(7, 7, 7));
}

TEST_F(Queue, JobsRunInOrderAndAreDoneAfterAWait) {
  must(submit(step(0)));
  must(submit(stepAfterBarrier(1), fence));
  EXPECT_OK(ze.zeFenceHostSynchronize(fence, UINT64_MAX));
  EXPECT_THAT(cells, ElementsAre(7, 7, 7));
  EXPECT_OK(ze.zeFenceQueryStatus(fence));
  must(ze.zeFenceReset(fence));
  EXPECT_NOT_READY(ze.zeFenceQueryStatus(fence));
}

TEST_F(Queue, Q7_ASynchronousQueueRunsAtOnce) {
  queue = newQueue(ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
  EXPECT_OK(submit(step(0)));
  EXPECT_EQ(cells[1], 7);
}

TEST_F(Queue, Q3_Q4_Q5_Q6_SubmissionIsChecked) {
  ze_command_list_handle_t list = step(0);
  EXPECT_GIVES(INVALID_SIZE, ze.zeCommandQueueExecuteCommandLists(queue, 0, &list, nullptr));
  EXPECT_GIVES(UNINITIALIZED, ze.zeCommandQueueExecuteCommandLists(queue, 1, &list, nullptr));
  EXPECT_OK(submit(newList(), fence));
  EXPECT_OK(ze.zeFenceQueryStatus(fence));
  queue = newQueue();
  EXPECT_GIVES(INVALID_SYNCHRONIZATION_OBJECT, submit(list, fence));
  EXPECT_OK(ze.zeCommandQueueSynchronize(queue, UINT64_MAX));
  EXPECT_EQ(cells[1], 7);
}

TEST_F(Queue, L1_L2_L3_AClosedListTakesNothingUntilItIsReset) {
  ze_command_list_handle_t list = step(0);
  EXPECT_GIVES(INVALID_SIZE,
               graphs->pfnAppendGraphInitialize(list, compile(addition()), nullptr, 1, nullptr));
  must(ze.zeCommandListClose(list));
  EXPECT_GIVES(NOT_AVAILABLE, appendStep(list, 1));
  EXPECT_OK(ze.zeCommandListReset(list));
  EXPECT_OK(execute(list));
  EXPECT_EQ(cells[1], 0);
}

TEST_F(Queue, F2_E3_WaitingForNothingEndsAtOnce) {
  EXPECT_NOT_READY(ze.zeFenceHostSynchronize(fence, UINT64_MAX));
  EXPECT_NOT_READY(ze.zeEventHostSynchronize(newEvent(), UINT64_MAX));
}

TEST_F(Queue, AnEventOrdersJobsAcrossQueues) {
  ONLY_SIMULATED("a job that waits for a later one could hang a device");
  ze_event_handle_t event = newEvent();
  must(submit(step(1, nullptr, event), fence));
  EXPECT_NOT_READY(ze.zeFenceHostSynchronize(fence, 1000));
  queue = newQueue();
  must(submit(step(0, event)));
  EXPECT_OK(ze.zeFenceHostSynchronize(fence, UINT64_MAX));
  EXPECT_THAT(cells, ElementsAre(7, 7, 7));
}

TEST_F(Queue, AnEventWaitRunsItsJobOnlyUpToTheSignal) {
  ON_THE_LATE_SCHEDULE;
  ze_event_handle_t event = newEvent();
  ze_command_list_handle_t list = step(0, event);
  must(appendStep(list, 1, nullptr, event));
  must(ze.zeCommandListAppendEventReset(list, event));
  must(submit(list));
  EXPECT_OK(ze.zeEventHostSynchronize(event, UINT64_MAX));
  EXPECT_THAT(cells, ElementsAre(7, 7, 0));
  while (ze.zeEventQueryStatus(event) == ZE_RESULT_SUCCESS) std::this_thread::yield();
  EXPECT_THAT(cells, ElementsAre(7, 7, 7));
  EXPECT_OK(ze.zeCommandQueueSynchronize(queue, UINT64_MAX));
}

TEST_F(Queue, AJobThatIsNotRunFailsInItsTurnAndTakesItsDependentsWithIt) {
  HARMFUL;
  ze_event_handle_t event = newEvent();
  ze_command_list_handle_t tooLong = newList();
  must(ze.zeCommandListAppendMemoryCopy(tooLong, cells.data(), counting(4).data(), 13, event, 0, nullptr));
  must(submit(step(0)));
  must(submit(tooLong));
  ze_command_queue_handle_t first = std::exchange(queue, newQueue());
  must(submit(step(1, nullptr, event)));
  EXPECT_GIVES(DEVICE_LOST, ze.zeCommandQueueSynchronize(queue, 1'000'000'000));
  EXPECT_GIVES(DEVICE_LOST, ze.zeCommandQueueSynchronize(first, 1'000'000'000));
  EXPECT_THAT(cells, ElementsAre(7, 7, 0));
  EXPECT_FINDINGS(onlyFinding("copy-outside-allocation"));
}

TEST_F(Queue, AnotherThreadCanReleaseAJob) {
  ze_event_handle_t event = newEvent();
  must(submit(step(0, nullptr, event), fence));
  const std::jthread other([&] { ze.zeEventHostSignal(event); });
  EXPECT_OK(ze.zeFenceHostSynchronize(fence, UINT64_MAX));
  EXPECT_EQ(cells[1], 7);
}

TEST_F(Queue, TwoQueuesThatWaitForEachOtherTimeOut) {
  HARMFUL;
  ze_event_handle_t first = newEvent();
  ze_event_handle_t second = newEvent();
  ze_command_list_handle_t list = step(0, first, second);
  must(submit(list, fence));
  queue = newQueue();
  must(submit(step(1, second, first)));
  EXPECT_NOT_READY(ze.zeFenceHostSynchronize(fence, 1000));
  must(ze.zeEventHostSignal(second));
  EXPECT_OK(ze.zeCommandQueueSynchronize(queue, UINT64_MAX));
  EXPECT_OK(ze.zeFenceHostSynchronize(fence, UINT64_MAX));
}

TEST_F(Queue, L10_L11_L12_AnImmediateListWaitsForItsEarlierWork) {
  NEEDS(ze.zeCommandListHostSynchronize != nullptr && hasGraphExtension(9),
        "immediate lists, in the driver and the loader");
  ze_command_list_handle_t list = newImmediateList();
  EXPECT_GIVES(UNINITIALIZED, appendStep(list, 0, newEvent()));
  EXPECT_GIVES(UNINITIALIZED, ze.zeCommandListClose(list));
  EXPECT_OK(appendStep(list, 0));
  EXPECT_OK(appendStep(list, 1));
  EXPECT_EQ(cells[1], 7);
  EXPECT_THAT(cells[2], onSimulator<int32_t>(0));
  EXPECT_OK(ze.zeCommandListHostSynchronize(list, UINT64_MAX));
  EXPECT_THAT(cells, ElementsAre(7, 7, 7));
  EXPECT_GIVES(UNINITIALIZED, ze.zeCommandListHostSynchronize(newList(), 0));
}

TEST_F(Queue, Q1_Q2_F1_DescriptorsAreChecked) {
  ze_command_queue_desc_npu_ext_2_t npu{.options = kQueueTurbo};
  ze_command_queue_desc_t descriptor{
      .stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, .pNext = &npu, .index = 9};
  ze_command_queue_handle_t other = nullptr;
  const auto createQueue = [&] { return ze.zeCommandQueueCreate(context, device, &descriptor, &other); };
  EXPECT_OK(createQueue());
  if (hasGraphExtension(13)) {
    npu.options = kQueueDeviceSync;
    EXPECT_EQ(createQueue(), hasExtension(std::string(kQueueExtension) + " 0") ? ZE_RESULT_ERROR_UNINITIALIZED
                                                                               : ZE_RESULT_SUCCESS);
    descriptor.mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS;
    EXPECT_GIVES(INVALID_ENUMERATION, createQueue());
  }
  descriptor.ordinal = 1;
  EXPECT_GIVES(INVALID_ARGUMENT, createQueue());
  const ze_fence_desc_t untyped{};
  EXPECT_GIVES(INVALID_ARGUMENT, ze.zeFenceCreate(queue, &untyped, &fence));
}

TEST_F(Queue, Q9_K14_TheQueueExtensionAnswers) {
  NEEDS(hasExtension(kQueueExtension), kQueueExtension);
  ze_command_queue_npu_dditable_ext_t* queues = nullptr;
  must(ze.zeDriverGetExtensionFunctionAddress(driver, kQueueExtension, reinterpret_cast<void**>(&queues)));
  EXPECT_OK(queues->pfnSetWorkloadType(queue, WorkloadType::Background));
  EXPECT_GIVES(INVALID_ENUMERATION, queues->pfnSetWorkloadType(queue, WorkloadType{2}));
}

TEST_F(Queue, D15_TheContextExtensionAnswers) {
  NEEDS(hasExtension(kContextExtension), kContextExtension);
  ze_context_npu_dditable_ext_t* contexts = nullptr;
  ze_context_properties_npu_ext_t properties;
  must(
      ze.zeDriverGetExtensionFunctionAddress(driver, kContextExtension, reinterpret_cast<void**>(&contexts)));
  EXPECT_OK(contexts->pfnSetProperties(context, &properties));
  EXPECT_OK(contexts->pfnReleaseMemory(context));
}

TEST_F(Queue, E1_E2_E4_D13_APoolOwnsItsEvents) {
  ze_event_pool_desc_t poolDescriptor{ZE_STRUCTURE_TYPE_EVENT_POOL_DESC};
  ze_event_desc_t descriptor{.stype = ZE_STRUCTURE_TYPE_EVENT_DESC, .index = 1};
  ze_event_pool_handle_t pool = nullptr;
  ze_event_handle_t event = nullptr;
  ze_event_handle_t other = nullptr;
  EXPECT_GIVES(INVALID_SIZE, ze.zeEventPoolCreate(context, &poolDescriptor, 0, nullptr, &pool));
  poolDescriptor.count = 2;
  must(ze.zeEventPoolCreate(context, &poolDescriptor, 0, nullptr, &pool));
  must(ze.zeEventCreate(pool, &descriptor, &event));
  EXPECT_GIVES(INVALID_ARGUMENT, ze.zeEventCreate(pool, &descriptor, &other));
  must(ze.zeEventDestroy(event));
  EXPECT_OK(ze.zeEventCreate(pool, &descriptor, &event));
  descriptor.index = 2;
  EXPECT_GIVES(INVALID_ARGUMENT, ze.zeEventCreate(pool, &descriptor, &other));
  must(ze.zeEventHostSignal(event));
  EXPECT_OK(ze.zeEventHostSignal(event));
  EXPECT_OK(ze.zeEventPoolDestroy(pool));
  if (!isSimulated()) return;  // a real driver would use the stale handle
  EXPECT_GIVES(INVALID_NULL_HANDLE, ze.zeEventHostSignal(event));
  EXPECT_FINDINGS(onlyFinding("stale-handle"));
}

TEST_F(Queue, L13_G13_TheWaitsOfAFailedAppendStay) {
  ze_event_handle_t event = newEvent();
  ze_command_list_handle_t list = newList();
  EXPECT_GIVES(UNINITIALIZED, graphs->pfnAppendGraphInitialize(list, nullptr, nullptr, 1, &event));
  must(submit(list, fence));
  EXPECT_NOT_READY(ze.zeFenceQueryStatus(fence));
  must(ze.zeEventHostSignal(event));
  EXPECT_OK(ze.zeFenceHostSynchronize(fence, UINT64_MAX));
}

}  // namespace
}  // namespace zesim::test
