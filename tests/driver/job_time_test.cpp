// CMakeLists.txt gives these a job time, which is long beside what they do before they wait.
#include <numeric>
#include <thread>

#include "tests/contract/npu.h"

namespace zesim::test {
namespace {

using ::testing::Each;
using ::testing::IsNan;

// out = a + b, on 2x3 floats.
class OnJobTime : public Npu {
 protected:
  OnJobTime() {
    std::iota(frame.begin(), frame.end(), 0.0F);
    bind(graph, {frame.data(), zeros.data(), out.data()});
  }
  void start() {
    ze_command_list_handle_t list = newList();
    must(append(list, graph));
    must(submit(list));
  }
  void finish() { must(ze.zeCommandQueueSynchronize(queue, UINT64_MAX)); }

  ze_graph_handle_t graph = compile(addition("f32", {2, 3}), kAllStrided);
  std::span<float> frame = allocate<float>(20);
  std::span<float> zeros = allocate<float>(6);
  std::span<float> out = allocate<float>(6);
};

TEST_F(OnJobTime, AnInputThatChangesInFlightIsNamedButTheGapsOfItsViewAreFree) {
  must(bind(graph, 0, frame.data(), {1, 10}));
  start();
  frame[3] = -1;
  finish();
  EXPECT_THAT(findings(), IsEmpty());
  start();
  frame[11] = frame[12] = -1;
  finish();
  EXPECT_THAT(findings(),
              ElementsAre(AllOf(HasSubstr("input-changed-in-flight"), HasSubstr("Input 'a' (argument 0"),
                                HasSubstr("element [1, 1]"))));
}

TEST_F(OnJobTime, AnOutputHoldsPoisonUntilTheJobEndsAndItsGapsDoNot) {
  const auto wide = allocate<float>(8);
  must(bind(graph, 2, wide.data(), {1, 4}));
  start();
  EXPECT_THAT(wide, ElementsAre(IsNan(), IsNan(), IsNan(), 0, IsNan(), IsNan(), IsNan(), 0));
  EXPECT_NOT_READY(ze.zeCommandQueueSynchronize(queue, 0));
  finish();
  EXPECT_THAT(wide, ElementsAre(0, 1, 2, 0, 3, 4, 5, 0));
}

TEST_F(OnJobTime, AnOutputThatIsAlsoAnInputIsNotPoisoned) {
  bind(graph, {frame.data(), frame.data(), frame.data()});
  start();
  finish();
  EXPECT_THAT(frame.first(7), ElementsAre(0, 2, 4, 6, 8, 10, 6));
}

TEST_F(OnJobTime, IndependentJobsAreInFlightTogetherAndADependentOneWaitsItsTurn) {
  const auto second = allocate<float>(6);
  const auto third = allocate<float>(6);
  start();
  bind(graph, {&frame[1], zeros.data(), second.data()});
  start();
  ze_command_list_handle_t list = newList();
  barrier(list);
  must(ze.zeCommandListAppendMemoryCopy(list, third.data(), out.data(), 24, nullptr, 0, nullptr));
  must(submit(list));
  EXPECT_THAT(second, Each(IsNan()));
  EXPECT_THAT(third, Each(0));
  finish();
  EXPECT_THAT(third, ElementsAre(0, 1, 2, 3, 4, 5));
}

TEST_F(OnJobTime, TheSourceOfACopyIsWatchedToo) {
  ze_command_list_handle_t list = newList();
  must(ze.zeCommandListAppendMemoryCopy(list, out.data(), zeros.data(), 24, nullptr, 0, nullptr));
  must(submit(list));
  std::as_writable_bytes(zeros)[9] = std::byte{1};
  finish();
  EXPECT_THAT(findings(), ElementsAre(AllOf(HasSubstr("The source of a copy"), HasSubstr("byte 9"))));
}

TEST_F(OnJobTime, AJobRunsThoughNothingWaitsForIt) {
  const uint64_t before = total(sim::Stat::Executions);
  start();
  while (total(sim::Stat::Executions) == before) std::this_thread::yield();
  finish();
  EXPECT_EQ(out[5], 5);
}

}  // namespace
}  // namespace zesim::test
