#include "tests/contract/npu.h"

namespace zesim::test {
namespace {

// A recorded out = a + b on 2x3 integers, with b all zero and without strides.
class Mutation : public Npu {
 protected:
  void SetUp() override {
    NEEDS_MUTATION;
    bind(graph, {frame.data(), zeros.data(), out.data()});
    must(append(list, graph));
  }

  ze_result_t askForId(ze_command_list_handle_t handle) {
    return askForId(handle, hasCoreMutation() ? kMutateGraphArguments : kMutateGraphArgumentsDeprecated);
  }
  ze_result_t askForId(ze_command_list_handle_t handle, uint32_t flags) {
    const ze_mutable_command_id_exp_desc_t descriptor{.flags = flags};
    return ze.zeCommandListGetNextCommandIdExp(handle, &descriptor, &id);
  }
  ze_result_t update(const void* chain, uint32_t flags = 0) {
    const ze_mutable_commands_exp_desc_t descriptor{.pNext = chain, .flags = flags};
    return ze.zeCommandListUpdateMutableCommandsExp(list, &descriptor);
  }
  std::span<int32_t> read() {
    must(execute(list));
    return out;
  }

  ze_graph_handle_t graph = compile(addition("i32", {2, 3}), stridesFor("a,out"));
  ze_command_list_handle_t list = newList(true);
  std::span<int32_t> frame = counting(40);
  std::span<int32_t> zeros = allocate(6);
  std::span<int32_t> out = allocate(6);
  uint64_t id = 0;
};

TEST_F(Mutation, U1_TheMutableDescriptorCountsOnlyAsTheFirst) {
  const ze_mutable_command_list_exp_desc_t second;
  const ChainLink first{0x1234, &second};
  const ze_command_list_desc_t descriptor{ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC, &first};
  must(ze.zeCommandListCreate(context, device, &descriptor, &list));
  EXPECT_GIVES(INVALID_ARGUMENT, askForId(list));
  must(append(list, graph));
  EXPECT_GIVES(INVALID_ARGUMENT, mutate(list, 0, 0, frame.data()));
}

TEST_F(Mutation, U2_AnIdNeedsOneFlagAndAnOpenList) {
  EXPECT_GIVES(INVALID_ARGUMENT, askForId(list, 0));
  EXPECT_GIVES(INVALID_ARGUMENT, askForId(list, 0xc0));
  EXPECT_OK(askForId(list, 0x40));
  EXPECT_EQ(askForId(list, 0x80), hasCoreMutation() ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(id, 1);
  must(ze.zeCommandListClose(list));
  EXPECT_GIVES(INVALID_ARGUMENT, askForId(list));
}

TEST_F(Mutation, U2_AnIdStaysRightWhenTheExecuteHasWaits) {
  ze_event_handle_t event = newEvent();
  must(ze.zeEventHostSignal(event));
  must(askForId(list));
  must(graphs->pfnAppendGraphExecute(list, graph, nullptr, nullptr, 1, &event));
  EXPECT_OK(mutate(list, id, 0, &frame[20]));
  EXPECT_EQ(read()[0], 20);
  EXPECT_FINDINGS(onlyFinding("order-not-promised"));
  must(askForId(list = newList(true)));
  EXPECT_EQ(id, 0);
}

TEST_F(Mutation, U3_D3_TheChainIsChecked) {
  NEEDS_STRIDES;
  const auto strides = stridesStruct({1, 10});
  std::vector<ze_mutable_graph_argument_exp_desc_t> arguments(21, {.stype = 0x7, .pArgValue = frame.data()});
  for (size_t i = 1; i < arguments.size(); ++i) arguments[i - 1].pNext = &arguments[i];
  EXPECT_GIVES(INVALID_ARGUMENT, update(nullptr));
  EXPECT_GIVES(INVALID_ARGUMENT, update(&strides));
  EXPECT_GIVES(INVALID_ARGUMENT, update(&arguments[1], 1));
  EXPECT_GIVES(INVALID_ARGUMENT, update(arguments.data()));
  EXPECT_OK(update(&arguments[1]));
}

TEST_F(Mutation, U4_TheIdAndIndexAreChecked) {
  must(ze.zeCommandListAppendBarrier(list, nullptr, 0, nullptr));
  EXPECT_GIVES(INVALID_ARGUMENT, mutate(list, 1, 0, frame.data()));
  EXPECT_GIVES(INVALID_ARGUMENT, mutate(list, 2, 0, frame.data()));
  EXPECT_GIVES(INVALID_ARGUMENT, mutate(list, 0, 3, frame.data()));
}

TEST_F(Mutation, U5_OnlyTheUpdatedArgumentGoesBackToDense) {
  NEEDS_LATER_STRIDES;
  must(mutate(list, 0, 0, frame.data(), Strides{1, 10}));
  must(mutate(list, 0, 2, out.data(), Strides{2, 1}));
  EXPECT_THAT(read(), ElementsAre(0, 10, 1, 11, 2, 12));
  must(mutate(list, 0, 2, out.data()));
  EXPECT_THAT(read(), ElementsAre(0, 1, 2, 10, 11, 12));
}

TEST_F(Mutation, U6_U7_ABadAddressFailsOneSubmissionAndStaysPending) {
  HARMFUL;
  EXPECT_OK(mutate(list, 0, 0, &frame[35]));
  EXPECT_GIVES(UNKNOWN, submit(list));
  EXPECT_THAT(read(), ElementsAre(0, 1, 2, 3, 4, 5));
  must(mutate(list, 0, 2, out.data()));
  EXPECT_GIVES(UNKNOWN, submit(list));
  must(mutate(list, 0, 0, &frame[34]));
  EXPECT_EQ(read()[0], 34);
}

TEST_F(Mutation, U6_AnUntouchedArgumentThatWasFreedFailsToo) {
  HARMFUL;
  must(ze.zeMemFree(context, zeros.data()));
  must(mutate(list, 0, 0, frame.data()));
  EXPECT_GIVES(UNKNOWN, submit(list));
  EXPECT_FINDINGS(onlyFinding("use-after-free"));
}

TEST_F(Mutation, U8_StridesOnAnArgumentThatDidNotOptInAreIgnoredAndReported) {
  HARMFUL;
  NEEDS_STRIDES;
  EXPECT_OK(mutate(list, 0, 1, frame.data(), Strides{1, 3}));
  EXPECT_THAT(read(), ElementsAre(0, 2, 4, 6, 8, 10));
  EXPECT_FINDINGS(IsEmpty());
  EXPECT_OK(mutate(list, 0, 1, frame.data(), Strides{1, 1000}));
  EXPECT_THAT(read(), ElementsAre(0, 2, 4, 6, 8, 10));
  EXPECT_FINDINGS(onlyFinding("strides-ignored"));
  EXPECT_TOTAL(StridedBindings, 0);
}

TEST_F(Mutation, U9_AnUpdateReachesOnlyLaterSubmissionsOfThatCommand) {
  ON_THE_LATE_SCHEDULE;
  ze_fence_handle_t fence = newFence();
  must(submit(list, fence));
  must(mutate(list, 0, 0, &frame[20]));
  must(ze.zeFenceHostSynchronize(fence, UINT64_MAX));
  EXPECT_EQ(out[0], 0);
  must(ze.zeCommandQueueExecuteCommandLists(queue, 1, &list, nullptr));
  must(ze.zeCommandQueueSynchronize(queue, UINT64_MAX));
  EXPECT_EQ(out[0], 20);
  must(execute(graph));
  EXPECT_EQ(out[0], 0);
}

TEST_F(Mutation, X4_AViewThatLeavesItsAllocationIsCaughtHereToo) {
  HARMFUL;
  NEEDS_LATER_STRIDES;
  must(mutate(list, 0, 2, out.data(), Strides{1, 4}));
  EXPECT_GIVES(DEVICE_LOST, execute(list));
  EXPECT_FINDINGS(onlyFinding("view-outside-allocation"));
  must(mutate(list, 0, 2, out.data()));
  EXPECT_EQ(read()[5], 5);
}

}  // namespace
}  // namespace zesim::test
