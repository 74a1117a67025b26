// Under the target shadow, on a stand-in that runs jobs at once and whose device memory the host cannot read.
#include "tests/contract/npu.h"

namespace zesim::test {
namespace {

class OnShadow : public Npu {
 protected:
  std::span<int32_t> onDevice(size_t count) {
    const ze_device_mem_alloc_desc_t descriptor{ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    void* memory = nullptr;
    must(ze.zeMemAllocDevice(context, &descriptor, count * sizeof(int32_t), 0, device, &memory));
    return {static_cast<int32_t*>(memory), count};
  }
  void twice(ze_command_list_handle_t list, std::span<int32_t> in, std::span<int32_t> out) {
    bind(graph, {in.data(), in.data(), out.data()});
    must(append(list, graph));
    barrier(list);
  }

  ze_graph_handle_t graph = compile(addition("i32", {2, 3}));
  std::span<int32_t> first = counting(6);
  std::span<int32_t> last = allocate(6);
};

TEST_F(OnShadow, AChainThroughDeviceMemoryIsCompared) {
  const auto middle = onDevice(6);
  ze_command_list_handle_t list = newList();
  twice(list, first, middle);
  twice(list, middle, last);
  must(execute(list));
  EXPECT_THAT(last, ElementsAre(0, 4, 8, 12, 16, 20));
  EXPECT_EQ(total(sim::Stat::Shadowed), 2);
  EXPECT_EQ(total(sim::Stat::NotShadowed), 0);
}

TEST_F(OnShadow, AMaskBesideFloatsMayNotBeInverted) {
  Ir ir;
  const Ir::Port real = ir.parameter("real", "f32", {2, 3});
  const Ir::Port mask = ir.parameter("mask", "i32", {2, 3});
  ir.result("sum", ir.op("add", "Add-1", {real, real}, {2, 3}));
  ir.result("same", ir.op("square", "Multiply-1", {mask, mask}, {2, 3}));
  ze_graph_handle_t masking = compile(ir, stridesFor("mask"));
  const auto zerosThenOnes = allocate(12);
  std::ranges::fill(zerosThenOnes.subspan(6), 1);
  bind(masking, {allocate(6).data(), zerosThenOnes.data(), allocate(6).data(), last.data()});
  for (const char* fault : {"", "start-dropped"}) {
    setenv("FOREIGN_FAULT", fault, 1);
    must(bind(masking, 1, &zerosThenOnes[6], {1, 3}));
    unsetenv("FOREIGN_FAULT");
    must(execute(masking));
    EXPECT_EQ(last[0], *fault == 0 ? 1 : 0);
    if (*fault == 0) {
      EXPECT_THAT(findings(), IsEmpty());
    }
  }
  EXPECT_THAT(findings(), onlyFinding("hardware-differs"));
}

TEST_F(OnShadow, AnOutputThatItsJobOverwritesIsNotPassedAsCompared) {
  ze_command_list_handle_t list = newList();
  twice(list, first, last);
  twice(list, counting(6), last);
  must(execute(list));
  EXPECT_EQ(total(sim::Stat::Shadowed), 1);
  EXPECT_EQ(total(sim::Stat::NotShadowed), 1);
}

TEST_F(OnShadow, AJobThatWaitsForTheHostIsNeitherHeldUpNorCompared) {
  ze_event_handle_t gate = newEvent();
  ze_command_list_handle_t list = newList();
  must(ze.zeCommandListAppendWaitOnEvents(list, 1, &gate));
  twice(list, first, last);
  must(submit(list));
  must(ze.zeEventHostSignal(gate));
  must(ze.zeCommandQueueSynchronize(queue, UINT64_MAX));
  EXPECT_EQ(last[5], 10);
  EXPECT_EQ(total(sim::Stat::Shadowed), 0);
  EXPECT_EQ(total(sim::Stat::NotShadowed), 1);
}

TEST_F(OnShadow, AnOutputThatAWaitingJobReusesIsNoDifference) {
  ze_event_handle_t done = newEvent();
  ze_command_list_handle_t consumer = newList();
  must(ze.zeCommandListAppendMemoryCopy(consumer, last.data(), counting(6).data(), 24, nullptr, 1, &done));
  must(submit(consumer));
  ze_command_queue_handle_t consumers = std::exchange(queue, newQueue());
  ze_command_list_handle_t producer = newList();
  twice(producer, first, last);
  must(ze.zeCommandListAppendSignalEvent(producer, done));
  must(execute(producer));
  must(ze.zeCommandQueueSynchronize(consumers, UINT64_MAX));
  EXPECT_EQ(total(sim::Stat::NotShadowed), 1);
}

}  // namespace
}  // namespace zesim::test
