// Each warning, on both sides of its boundary. The fixture fails a test that causes any other finding.
#include <thread>

#include "tests/contract/npu.h"

namespace zesim::test {
namespace {

// out = a + b on 2x3 integers, with b all zero.
class Misuse : public Npu {
 protected:
  Misuse() { bind(graph, {frame.data(), zeros.data(), out.data()}); }

  std::vector<std::string> findingsOfARun() {
    EXPECT_OK(execute(graph));
    return findings();
  }
  ze_command_list_handle_t recorded() {
    ze_command_list_handle_t list = newList();
    must(append(list, graph));
    return list;
  }

  ze_graph_handle_t graph = compile(addition("i32", {2, 3}), kAllStrided);
  std::span<int32_t> frame = counting(40);
  std::span<int32_t> zeros = allocate(6);
  std::span<int32_t> out = allocate(6);
  ze_fence_handle_t fence = newFence();
};

TEST_F(Misuse, S8_AnOutputWhoseRowsInterleaveIsFine) {
  must(bind(graph, 2, &frame[20], {2, 3}));
  EXPECT_THAT(findingsOfARun(), IsEmpty());
}

TEST_F(Misuse, S6_S8_AnOutputThatOverlapsItselfIsAnError) {
  for (const Strides& strides : {Strides{2, 4}, Strides{1, 2}, Strides{1, 0}}) {
    must(bind(graph, 2, &frame[20], strides));
    EXPECT_THAT(findingsOfARun(), onlyFinding("output-overlaps-itself"));
  }
}

TEST_F(Misuse, S9_TheLargestStrideThatDoesNotWrapIsOnlyOutside) {
  must(bind(graph, 0, frame.data(), {1, 0x3fffffff}));
  EXPECT_GIVES(DEVICE_LOST, execute(graph));
  EXPECT_THAT(findings(), onlyFinding("view-outside-allocation"));
}

TEST_F(Misuse, S12_StridesOnFourBitElementsAreNotSimulatedUnlessTheDeviceIgnoresThem) {
  NEEDS_MUTATION;
  Ir ir;
  ir.result("out", ir.op("widen", "Convert-1", {ir.parameter("codes", "i32", {1, 3, 2})}, {1, 3, 2},
                         R"(destination_type="i32")"));
  const std::string model =
      container(replaced(replaced(ir.xml(), R"(element_type="i32")", R"(element_type="u4")"), "I32", "U4"));
  frame[0] = 0x654321;
  const auto run = [&](const std::string& flags, const Strides& strides) {
    ze_graph_handle_t widening = create(model, flags).graph;
    bind(widening, {frame.data(), out.data()});
    ze_command_list_handle_t list = newList(true);
    must(append(list, widening));
    must(mutate(list, 0, 0, frame.data(), strides));
    std::ranges::fill(out, 0);
    return execute(list);
  };
  EXPECT_OK(run(stridesFor("codes"), {1, 2, 6}));
  EXPECT_THAT(out, ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_THAT(findings(), IsEmpty());
  EXPECT_OK(run("", {1, 4, 12}));
  EXPECT_THAT(out, ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_THAT(findings(), onlyFinding("strides-ignored"));
  EXPECT_GIVES(DEVICE_LOST, run(stridesFor("codes"), {1, 4, 12}));
  EXPECT_THAT(findings(), onlyFinding("not-simulated"));
}

TEST_F(Misuse, X5_AnAddressAlignedToItsElementIsFine) {
  bind(graph, {&frame[1]});
  EXPECT_THAT(findingsOfARun(), IsEmpty());
}

TEST_F(Misuse, X5_AMisalignedAddressRunsWithAWarning) {
  bind(graph, {reinterpret_cast<char*>(&frame[1]) - 1});
  EXPECT_THAT(findingsOfARun(), onlyFinding("misaligned-address"));
  EXPECT_THAT(out, ElementsAre(1 << 8, 2 << 8, 3 << 8, 4 << 8, 5 << 8, 6 << 8));
}

TEST_F(Misuse, X5_AnOutputMayBeItsInputOrLieBesideIt) {
  must(bind(graph, 0, frame.data(), {1, 10}));
  for (const int32_t* start : {frame.data(), &frame[3]}) {
    must(bind(graph, 2, start, {1, 10}));
    EXPECT_THAT(findingsOfARun(), IsEmpty());
  }
}

TEST_F(Misuse, X5_ALargeTransposeMayOverwriteItsInput) {
  constexpr int32_t kSide = 256;
  Ir ir;
  ir.result("out", ir.op("turn", "Transpose", {ir.parameter("a", "i32", {kSide, kSide}), ir.integers({1, 0})},
                         {kSide, kSide}));
  ze_graph_handle_t turn = compile(ir);
  const auto memory = counting(kSide * kSide);
  bind(turn, {memory.data(), memory.data()});
  EXPECT_OK(execute(turn));
  for (int32_t i = 0; i < kSide * kSide; ++i) ASSERT_EQ(memory[i], i % kSide * kSide + i / kSide);
}

TEST_F(Misuse, X5_AnOutputPartlyOverItsInputIsWarnedOf) {
  must(bind(graph, 0, frame.data(), {1, 10}));
  must(bind(graph, 2, &frame[2], {1, 10}));
  EXPECT_THAT(findingsOfARun(), onlyFinding("output-overlaps-input"));
}

TEST_F(Misuse, M13_FreeingWhatAnIdleListNamesIsFineUntilItRuns) {
  ze_command_list_handle_t list = recorded();
  must(execute(list));
  EXPECT_OK(ze.zeMemFree(context, frame.data()));
  EXPECT_THAT(findings(), IsEmpty());
  out[5] = 0;
  EXPECT_OK(execute(list));
  EXPECT_THAT(findings(), onlyFinding("run-on-freed-memory"));
  EXPECT_EQ(out[5], 5);
}

TEST_F(Misuse, FreeingOtherMemoryBeforeAWaitIsFine) {
  must(submit(recorded(), fence));
  must(ze.zeMemFree(context, allocateBytes(8)));
  EXPECT_OK(ze.zeFenceHostSynchronize(fence, UINT64_MAX));
}

TEST_F(Misuse, FreeingAJobsMemoryBeforeItsWaitIsWarnedOf) {
  must(submit(recorded(), fence));
  must(ze.zeMemFree(context, frame.data()));
  EXPECT_THAT(findings(), onlyFinding("freed-before-wait"));
  EXPECT_OK(ze.zeFenceHostSynchronize(fence, UINT64_MAX));
}

TEST_F(Misuse, F3_AFenceThatWasResetCanBeUsedAgain) {
  for (int round = 0; round < 2; ++round) {
    out[5] = 0;
    must(submit(recorded(), fence));
    must(ze.zeFenceHostSynchronize(fence, UINT64_MAX));
    must(ze.zeFenceReset(fence));
    EXPECT_EQ(out[5], 5);
  }
}

TEST_F(Misuse, F3_AFenceThatWasNotResetDoesNotWait) {
  must(submit(recorded(), fence));
  must(ze.zeFenceHostSynchronize(fence, UINT64_MAX));
  out[5] = 0;
  EXPECT_OK(submit(recorded(), fence));
  EXPECT_OK(ze.zeFenceHostSynchronize(fence, UINT64_MAX));
  EXPECT_EQ(out[5], 0);
  EXPECT_THAT(findings(), onlyFinding("fence-not-reset"));
  must(ze.zeCommandQueueSynchronize(queue, UINT64_MAX));
}

TEST_F(Misuse, F3_AFenceIsReusedEvenIfNoWaitHasSeenIt) {
  must(submit(recorded(), fence));
  must(submit(recorded(), fence));
  EXPECT_THAT(findings(), onlyFinding("fence-not-reset"));
  must(ze.zeFenceHostSynchronize(fence, UINT64_MAX));
}

TEST_F(Misuse, V4_StridesMayBeReplacedOrDroppedOnceUsed) {
  must(bind(graph, 0, frame.data(), {1, 10}));
  must(bind(graph, 0, frame.data(), {1, 11}));
  recorded();
  bind(graph, {frame.data()});
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Misuse, V4_StridesSetApartFromTheAddressAreLost) {
  const auto strides = stridesStruct({1, 10});
  must(graphs->pfnSetArgumentValue2(graph, 0, &strides));
  bind(graph, {frame.data()});
  EXPECT_THAT(findings(),
              ElementsAre(AllOf(HasSubstr("strides-dropped"), HasSubstr("[1, 10]"), HasSubstr("'a'"))));
}

TEST_F(Misuse, A8_TheStridesPropertyOfAGraphStaysUnfilled) {
  ze_graph_argument_property_strides_t strides{};
  ze_graph_properties_3_t properties{.pNext = &strides};
  ze_graph_argument_metadata_t metadata{.pNext = &strides};
  EXPECT_OK(graphs->pfnGetProperties3(graph, &properties));
  EXPECT_OK(graphs->pfnGraphGetArgumentMetadata(graph, 0, &metadata));
  EXPECT_FALSE(strides.supportsDynamicStrides);
  EXPECT_THAT(findings(),
              ElementsAre(HasSubstr("property-unfilled: pfnGetProperties3"), HasSubstr("property-unfilled")));
}

TEST_F(Misuse, A7_A8_AChainThatIsGarbageIsNeitherFollowedNorReported) {
  ze_graph_properties_t properties{.pNext = std::bit_cast<void*>(uintptr_t{16})};
  ze_graph_argument_properties_3_t argument{.stype = 0x4, .pNext = properties.pNext};
  EXPECT_OK(graphs->pfnGetProperties(graph, &properties));
  EXPECT_OK(graphs->pfnGetArgumentProperties3(graph, 0, &argument));
}

TEST_F(Misuse, T3_ThreadsMayTakeTurnsFromSetToAppend) {
  recorded();
  std::jthread([&] {
    bind(graph, {&frame[1]});
    recorded();
  }).join();
  bind(graph, {&frame[2]});
  EXPECT_THAT(findingsOfARun(), IsEmpty());
}

TEST_F(Misuse, T3_ASetBetweenAnotherThreadsSetAndAppendIsWarnedOf) {
  std::jthread([&] { bind(graph, {&frame[1]}); }).join();
  EXPECT_THAT(findingsOfARun(), onlyFinding("unlocked-use"));
}

TEST_F(Misuse, T3_TwoThreadsInOneListAreWarnedOf) {
  ze_command_list_handle_t list = newList();
  std::vector<std::string> found;
  {
    const auto use = [&] { must(ze.zeCommandListReset(list)), must(append(list, graph)); };
    const std::jthread other([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) use();
    });
    for (int round = 0; round < 100'000 && found.empty(); ++round) {
      use();
      found = findings();
    }
  }
  EXPECT_THAT(found, ::testing::Contains(HasSubstr("unlocked-use")));
  EXPECT_THAT(findings(), ::testing::Each(HasSubstr("unlocked-use")));
}

TEST_F(Misuse, AQueueMayEndOnceItsJobsWereWaitedFor) {
  ze_event_handle_t event = newEvent();
  ze_command_list_handle_t list = newList();
  must(graphs->pfnAppendGraphExecute(list, graph, nullptr, event, 0, nullptr));
  must(ze.zeCommandListAppendBarrier(list, nullptr, 0, nullptr));
  must(submit(list));
  must(ze.zeEventHostSynchronize(event, UINT64_MAX));
  EXPECT_OK(ze.zeCommandQueueDestroy(queue));
}

TEST_F(Misuse, AnOutputReadWithoutWaitingIsWrongEveryTime) {
  for (int round = 0; round < 100; ++round) {
    must(submit(recorded()));
    std::this_thread::yield();
    ASSERT_EQ(out[5], 0);
  }
  must(ze.zeCommandQueueDestroy(queue));
  EXPECT_THAT(findings(), ElementsAre(AllOf(HasSubstr("job-never-waited-for"), HasSubstr("100 jobs"))));
}

TEST_F(Misuse, StridesThatWereUsedOnceAreEnough) {
  must(execute(graph));
  must(bind(graph, 0, frame.data(), {1, 10}));
  must(execute(graph));
  must(graphs->pfnDestroy(graph));
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Misuse, StridesThatWereEnabledAndNeverBoundAreWarnedOf) {
  must(execute(graph));
  must(graphs->pfnDestroy(graph));
  EXPECT_THAT(findings(), onlyFinding("strides-never-bound"));
}

}  // namespace
}  // namespace zesim::test
