// Hazards and lifetimes on the NPU, each beside its mended twin.
#include <sys/mman.h>

#include "tests/contract/npu.h"

namespace zesim::test {
namespace {

// out = in + 1, on 2x3 integers.
class NpuOrder : public Npu {
 protected:
  NpuOrder() { std::ranges::fill(ones, 1); }

  ze_command_list_handle_t addOne(ze_command_list_handle_t list, const int32_t* in, const int32_t* out,
                                  ze_event_handle_t signal = nullptr, ze_event_handle_t wait = nullptr) {
    bind(graph, {in, ones.data(), out});
    must(graphs->pfnAppendGraphExecute(list, graph, nullptr, signal, wait == nullptr ? 0 : 1, &wait));
    return list;
  }
  std::vector<std::string> findingsOnTwoQueues(ze_command_list_handle_t first,
                                               ze_command_list_handle_t second) {
    must(submit(first));
    ze_command_queue_handle_t earlier = std::exchange(queue, newQueue());
    must(execute(second));
    must(ze.zeCommandQueueSynchronize(earlier, UINT64_MAX));
    return findings();
  }

  ze_graph_handle_t graph = compile(addition("i32", {2, 3}), kAllStrided);
  std::span<int32_t> ones = allocate(6);
  std::span<int32_t> a = counting(6);
  std::span<int32_t> b = allocate(20);
  std::span<int32_t> c = allocate(6);
};

TEST_F(NpuOrder, TwoQueuesNeedAnEvent) {
  ze_event_handle_t event = newEvent();
  ze_command_list_handle_t producer = addOne(newList(), a.data(), b.data(), event);
  EXPECT_THAT(findingsOnTwoQueues(producer, addOne(newList(), b.data(), c.data(), nullptr, event)),
              IsEmpty());
  EXPECT_THAT(c, ElementsAre(2, 3, 4, 5, 6, 7));
  EXPECT_THAT(
      findingsOnTwoQueues(producer, addOne(newList(), b.data(), c.data())),
      ElementsAre(AllOf(HasSubstr("read-after-write"), HasSubstr("the graph that computes 'sum_tensor'"),
                        HasSubstr("bytes 0 to 23 of a 80-byte"), HasSubstr("input 'a'"))));
}

TEST_F(NpuOrder, NeighbouringColumnSlicesAreNoHazard) {
  const auto writingFrom = [&](size_t column) {
    ze_command_list_handle_t list = newList();
    bind(graph, {a.data(), ones.data()});
    must(bind(graph, 2, &b[column], {1, 10}));
    must(append(list, graph));
    return list;
  };
  EXPECT_THAT(findingsOnTwoQueues(writingFrom(0), writingFrom(3)), IsEmpty());
  EXPECT_THAT(
      findingsOnTwoQueues(writingFrom(0), writingFrom(2)),
      ElementsAre(AllOf(HasSubstr("write-after-write"), HasSubstr("8 bytes between bytes 8 and 51"))));
}

TEST_F(NpuOrder, TheOrderOfOneQueueIsOnlyWarnedOf) {
  must(execute(addOne(addOne(newList(), a.data(), b.data()), b.data(), c.data())));
  EXPECT_THAT(findings(), ElementsAre(AllOf(HasSubstr("order-not-promised"), HasSubstr("Append a barrier"))));
  EXPECT_THAT(c, ElementsAre(2, 3, 4, 5, 6, 7));
  must(submit(addOne(newList(), a.data(), b.data())));
  must(execute(addOne(newList(), b.data(), c.data())));
  EXPECT_THAT(findings(), ElementsAre(AllOf(HasSubstr("order-not-promised"), HasSubstr("two submissions"))));
}

TEST_F(NpuOrder, ABarrierOrAnImmediateListMendsThat) {
  ze_command_list_handle_t list = addOne(newList(), a.data(), b.data());
  barrier(list);
  must(execute(addOne(list, b.data(), c.data())));
  list = addOne(addOne(newImmediateList(), c.data(), b.data()), b.data(), a.data());
  must(ze.zeCommandListHostSynchronize(list, UINT64_MAX));
  EXPECT_THAT(a, ElementsAre(4, 5, 6, 7, 8, 9));
}

TEST_F(NpuOrder, X2_AFreedArgumentIsRefusedEvenAfterNewAllocations) {
  must(ze.zeMemFree(context, a.data()));
  for (int i = 0; i < 10; ++i) allocate(6);
  bind(graph, {a.data(), ones.data(), c.data()});
  EXPECT_GIVES(UNINITIALIZED, execute(graph));
  EXPECT_THAT(findings(), onlyFinding("use-after-free"));
}

TEST_F(NpuOrder, ACounterBasedPoolIsWarnedOfSinceTheDriverIgnoresIt) {
  const ze_event_pool_counter_based_exp_desc_t counters;
  EXPECT_OK(ze.zeEventHostSignal(newEvent(&counters)));
  EXPECT_THAT(findings(), onlyFinding("ignored-by-driver"));
}

TEST_F(NpuOrder, M12_AWriteCombinedImportMayBeReadButAWriteIsNotSimulated) {
  auto* page =
      static_cast<int32_t*>(mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  must(import(page, 4096, ZE_HOST_MEM_ALLOC_FLAG_BIAS_WRITE_COMBINED));
  must(execute(addOne(newList(), page, c.data())));
  EXPECT_THAT(findings(), IsEmpty());
  must(execute(addOne(newList(), a.data(), page)));
  EXPECT_THAT(findings(), onlyFinding("not-simulated"));
}

}  // namespace
}  // namespace zesim::test
