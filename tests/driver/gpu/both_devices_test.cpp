// The two drivers share one scheduler and one budget, which is 1 MiB here.
#include "tests/contract/npu.h"

namespace zesim::test {
namespace {

class OnBothDevices : public Npu {
 protected:
  Device gpu = Device::open(Kind::Gpu);
};

TEST_F(OnBothDevices, OneBudgetCoversBoth) {
  constexpr int64_t kMost = 600'000;
  void* onNpu = allocateBytes(kMost);
  EXPECT_THROW((void)gpu.allocate(u8, {kMost}), Error);
  must(ze.zeMemFree(context, onNpu));
  EXPECT_NO_THROW((void)gpu.allocate(u8, {kMost}));
}

TEST_F(OnBothDevices, AGraphThatReadsWhatTheGpuWritesHasToWaitOnTheHost) {
  const View frame = gpu.allocate(i32, {2, 3}).view();
  must(import(frame.data(), 24));
  const auto out = allocate(6);
  ze_graph_handle_t graph = compile(addition("i32", {2, 3}));
  bind(graph, {frame.data(), counting(6).data(), out.data()});
  const ze_command_queue_desc_t descriptor{ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC};
  ze_command_list_handle_t onGpu = nullptr;
  must(ze.zeCommandListCreateImmediate(gpu.native().context, gpu.native().device, &descriptor, &onGpu));
  for (const bool waits : {true, false}) {
    const int32_t value = 10;
    must(ze.zeCommandListAppendMemoryFill(onGpu, frame.data(), &value, 4, 24, nullptr, 0, nullptr));
    if (waits) must(ze.zeCommandListHostSynchronize(onGpu, UINT64_MAX));
    must(execute(graph));
    must(ze.zeCommandListHostSynchronize(onGpu, UINT64_MAX));
    if (waits) {
      EXPECT_THAT(findings(), IsEmpty());
      EXPECT_THAT(out, ElementsAre(10, 11, 12, 13, 14, 15));
    }
  }
  EXPECT_THAT(findings(), ElementsAre(AllOf(HasSubstr("read-after-write"),
                                            HasSubstr("a fill (on an immediate list on the GPU)"),
                                            HasSubstr("on the NPU) reads them through its input 'a'"))));
}

TEST_F(OnBothDevices, OneDriversHandleIsStaleToTheOther) {
  const ze_context_desc_t descriptor{ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  ze_context_handle_t onGpu = nullptr;
  must(ze.zeContextCreate(gpu.native().driver, &descriptor, &onGpu));
  const ze_command_list_desc_t list{ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC};
  ze_command_list_handle_t made = nullptr;
  EXPECT_GIVES(INVALID_NULL_HANDLE, ze.zeCommandListCreate(onGpu, device, &list, &made));
  EXPECT_THAT(findings(), onlyFinding("stale-handle"));
}

}  // namespace
}  // namespace zesim::test
