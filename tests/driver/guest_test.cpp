// The driver lives in other people's processes.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <thread>

#include "tests/contract/npu.h"

namespace zesim::test {
namespace {

class Guest : public Npu {
 protected:
  // Large enough to be spread over threads.
  static constexpr int64_t kElements = 1 << 16;

  // Returns a list that doubles 0, 1, 2... into `out`.
  ze_command_list_handle_t record(ze_graph_handle_t graph, std::span<int32_t> out) {
    const auto in = counting(kElements);
    bind(graph, {in.data(), in.data(), out.data()});
    ze_command_list_handle_t list = newList();
    must(append(list, graph));
    return list;
  }

  ze_graph_handle_t adder = compile(addition("i32", {64, kElements / 64}));
};

TEST_F(Guest, T2_T4_ThreadsShareAContextAQueueAndAGraph) {
  std::vector<std::jthread> threads;
  for (int i = 0; i < 8; ++i) {
    const auto out = allocate(kElements);
    threads.emplace_back([this, out, list = record(adder, out)] {
      for (int round = 0; round < 20; ++round) {
        out.back() = 0;
        EXPECT_OK(execute(list));
        EXPECT_EQ(out.back(), 2 * (kElements - 1));
        EXPECT_OK(graphs->pfnDestroy(compile(addition())));
        EXPECT_OK(ze.zeMemFree(context, allocateBytes(64)));
      }
    });
  }
}

TEST_F(Guest, AForkedChildRunsAGraphAndExits) {
  const auto out = allocate(kElements);
  ze_command_list_handle_t list = record(adder, out);
  must(execute(list));
  out.back() = 0;
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) std::exit(execute(list) == ZE_RESULT_SUCCESS && out.back() == 2 * (kElements - 1) ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(total(sim::Stat::Executions), 2);
}

int64_t residentBytes() {
  int64_t mapped = 0;
  int64_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * getpagesize();
}

TEST_F(Guest, MemoryStaysFlatOverManyLives) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "A sanitizer holds freed memory back.";
#endif
  const Model model = addition("f16", {64, kElements / 64}).model();
  const auto live = [&](int times) {
    for (int i = 0; i < times; ++i) {
      const Device npu = Device::open(Kind::Npu);
      const View x = npu.allocate(f16, {64, kElements / 64}).view();
      npu.compile(model).submit({{"a", x}, {"b", x}, {"out", x}}).wait();
    }
    return residentBytes();
  };
  const int64_t settled = live(200);
  const int64_t growth = live(2000) - settled;
  EXPECT_LT(growth, 1 << 20);
  EXPECT_EQ(total(sim::Stat::Executions), 2200);
}

class GuestDeathTest : public Guest {
 protected:
  // In a new process, which has its own threads.
  GuestDeathTest() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  // Returns once it has run a job, and goes on until the process ends.
  void startWorker() {
    const auto ran = std::make_shared<std::atomic<bool>>();
    std::thread([this, ran, list = record(adder, allocate(kElements))] {
      must(ze.zeCommandListClose(list));
      ze_command_list_handle_t each = list;
      // Once the exit has begun, a real loader refuses every call.
      while (ze.zeCommandQueueExecuteCommandLists(queue, 1, &each, nullptr) == ZE_RESULT_SUCCESS &&
             ze.zeCommandQueueSynchronize(queue, UINT64_MAX) == ZE_RESULT_SUCCESS)
        *ran = true;
    }).detach();
    while (!*ran) std::this_thread::yield();
  }
};

TEST_F(GuestDeathTest, AnyThreadMayExitWhileOthersWork) {
  // Loader 1.33.1 frees its wrappers at exit, and now and then a call that is under way crashes inside it.
  NEEDS(std::getenv("ZE_ENABLE_LOADER_INTERCEPT") == nullptr, "a loader that does not wrap handles");
  const auto leave = [this](bool fromMain) {
    startWorker();
    startWorker();
    if (fromMain) std::exit(7);
    std::thread([] { std::exit(7); }).join();
  };
  for (const bool fromMain : {true, false}) EXPECT_EXIT(leave(fromMain), ::testing::ExitedWithCode(7), "");
  // A job may have been waiting for its turn.
  EXPECT_THAT(findings(), ::testing::Each(::testing::StartsWith("job-never-waited")));
}

}  // namespace
}  // namespace zesim::test
