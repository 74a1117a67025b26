// These use a kernel that runs until the test lets it go, so a call that waited for it would fail them.
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "tests/driver/gpu/raw_gpu.h"

namespace zesim::test {
namespace {

class OnGpuWaits : public RawGpu {
 protected:
  void launchWaiter() { must(launch(list, kernel("wait_for_flag"), 1, {flags.data()}, {.signal = done})); }
  void waitUntilItRuns() {
    while (std::atomic_ref(flags[0]) == 0) std::this_thread::yield();
  }
  void letItGo() { std::atomic_ref(flags[1]).store(1); }
  // On a list of its own.
  ze_result_t runSomethingElse(uint64_t timeout) {
    ze_command_list_handle_t other = newImmediateList();
    const auto out = allocate(1);
    addOne(other, counting(1), out);
    const ze_result_t result = ze.zeCommandListHostSynchronize(other, timeout);
    return out[0] == 1 ? result : ZE_RESULT_ERROR_UNKNOWN;
  }

  std::span<int32_t> flags = allocate(2);
  ze_command_list_handle_t list = newImmediateList();
  ze_event_handle_t done = newEvent();
};

TEST_F(OnGpuWaits, AQueryAndATimeOutStartTheJobAndReturn) {
  launchWaiter();
  EXPECT_NOT_READY(ze.zeEventQueryStatus(done));
  waitUntilItRuns();
  EXPECT_NOT_READY(ze.zeEventHostSynchronize(done, 1'000'000));
  EXPECT_NOT_READY(ze.zeCommandListHostSynchronize(list, 1'000'000));
  EXPECT_OK(runSomethingElse(60'000'000'000));
  letItGo();
  EXPECT_OK(ze.zeEventHostSynchronize(done, UINT64_MAX));
}

TEST_F(OnGpuWaits, OtherThreadsGoOnWhileOneWaitsAndSoDoesAForkedChild) {
  launchWaiter();
  const std::jthread waiter([&] { EXPECT_OK(ze.zeEventHostSynchronize(done, UINT64_MAX)); });
  waitUntilItRuns();
  EXPECT_NOT_READY(ze.zeEventQueryStatus(done));
  EXPECT_OK(ze.zeMemFree(context, allocateBytes(8)));
  EXPECT_OK(runSomethingElse(UINT64_MAX));
  const pid_t child = fork();
  if (child == 0) {
    // The job that was half done is lost to it.
    const bool isLost = ze.zeEventHostSynchronize(done, UINT64_MAX) == ZE_RESULT_ERROR_DEVICE_LOST;
    _exit(isLost && runSomethingElse(60'000'000'000) == ZE_RESULT_SUCCESS ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  letItGo();
}

TEST_F(OnGpuWaits, OneKernelMayWaitForAnotherQueues) {
  launchWaiter();
  EXPECT_NOT_READY(ze.zeEventQueryStatus(done));
  waitUntilItRuns();
  ze_command_list_handle_t other = newImmediateList();
  must(launch(other, kernel("raise_flag"), 1, {flags.data()}));
  finish(other);
  finish(list);
}

TEST_F(OnGpuWaits, AChainOfEventsOverThousandsOfListsFitsASmallStack) {
  constexpr int kLists = 5000;
  ze_kernel_handle_t addsOne = kernel("add_one");
  ze_event_handle_t first = newEvent();
  done = first;
  for (int i = 0; i < kLists; ++i) {
    const Events events{newEvent(), done};
    must(launch(newImmediateList(), addsOne, 1, {flags.data(), flags.data()}, events));
    done = events.signal;
  }
  std::function<void()> work = [&] {
    EXPECT_OK(ze.zeEventHostSignal(first));
    EXPECT_OK(ze.zeEventHostSynchronize(done, UINT64_MAX));
  };
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, size_t{256} << 10U);
  pthread_t thread{};
  const auto call = [](void* function) {
    return (*static_cast<std::function<void()>*>(function))(), function;
  };
  ASSERT_EQ(pthread_create(&thread, &small, call, &work), 0);
  pthread_join(thread, nullptr);
  EXPECT_EQ(flags[0], kLists);
}

TEST_F(OnGpuWaits, AJobThatWasOnlyQueriedCountsAsNeverWaitedFor) {
  launchWaiter();
  EXPECT_NOT_READY(ze.zeEventQueryStatus(done));
  waitUntilItRuns();
  letItGo();
  must(ze.zeCommandListDestroy(list));
  EXPECT_THAT(findings(), onlyFinding("job-never-waited-for"));
  EXPECT_OK(ze.zeEventHostSynchronize(done, UINT64_MAX));
}

TEST_F(OnGpuWaits, ARivalMayComeFromAnotherThreadWhileAKernelRuns) {
  launchWaiter();
  std::jthread waiter([&] { EXPECT_OK(ze.zeEventHostSynchronize(done, UINT64_MAX)); });
  waitUntilItRuns();
  ze_command_list_handle_t other = newImmediateList();
  must(copy(other, allocate(1), flags.data()));
  letItGo();
  waiter.join();
  finish(other);
  EXPECT_THAT(findings(), onlyFinding("read-after-write"));
}

}  // namespace
}  // namespace zesim::test
