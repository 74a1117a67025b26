// Freed memory, indirect access, and what zesim does not implement.
#include <set>

#include "tests/driver/gpu/raw_gpu.h"

namespace zesim::test {
namespace {

using ::testing::Each;

constexpr uint32_t kAnyMemory = 7;
constexpr uint32_t kBlocking = ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE;
constexpr uint32_t kDeferred = ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_DEFER_FREE;

class OnGpuLifetimes : public RawGpu {
 protected:
  void free(std::span<int32_t> memory, uint32_t policy = 0) {
    const ze_memory_free_ext_desc_t descriptor{ZE_STRUCTURE_TYPE_MEMORY_FREE_EXT_DESC, nullptr, policy};
    must(policy == 0 ? ze.zeMemFree(context, memory.data())
                     : ze.zeMemFreeExt(context, &descriptor, memory.data()));
  }
  void setIndirectly(const void* target, uint32_t flags) {
    must(launch(list, kernel("set_indirectly", flags), 4, {tableOf(target).data(), 5}));
  }

  std::span<int32_t> in = counting(4);
  std::span<int32_t> out = allocate(4);
  ze_command_list_handle_t list = newImmediateList();
};

TEST_F(OnGpuLifetimes, MemoryMayBeFreedOnlyAfterAWaitThatCoversItsUser) {
  ze_event_handle_t unrelated = newEvent();
  addOne(list, in, out);
  fill(list, allocate(1), 1, {.signal = unrelated});
  must(ze.zeEventHostSynchronize(unrelated, UINT64_MAX));
  free(in);
  EXPECT_THAT(findings(), ElementsAre(AllOf(HasSubstr("freed-in-flight"), HasSubstr("kernel 'add_one'"))));
  finish(list);
  free(out);
}

TEST_F(OnGpuLifetimes, ABlockingFreeWaitsAndADeferredOneDoesNot) {
  addOne(list, in, out);
  free(in, kBlocking);
  EXPECT_THAT(out, ElementsAre(1, 2, 3, 4));
  const auto last = allocate(4);
  addOne(list, out, last);
  free(out, kDeferred);
  // A shadow has waited at the launch.
  EXPECT_EQ(last[0], currentTarget() == Target::Shadow ? 2 : 0);
  EXPECT_EQ(last[3], currentTarget() == Target::Shadow ? 5 : 0);
  finish(list);
  EXPECT_THAT(last, ElementsAre(2, 3, 4, 5));
}

TEST_F(OnGpuLifetimes, IndirectAccessFlagsAloneUseNoMemory) {
  setIndirectly(out.data(), kAnyMemory);
  free(in);
  finish(list);
  EXPECT_THAT(out, Each(5));
}

TEST_F(OnGpuLifetimes, AKernelThatReachesMemoryFreedUnderItIsReportedUnlessTheFreeHadAPolicy) {
  NOT_IN_FRONT_OF_A_DRIVER("under a shadow the kernel has ended before the free");
  for (const uint32_t policy : {kBlocking, kDeferred, 0U}) {
    out = allocate(4);
    setIndirectly(out.data(), kAnyMemory);
    free(out, policy);
    finish(list);
    EXPECT_EQ(findings().size(), policy == 0 ? 1 : 0);
    setIndirectly(out.data(), kAnyMemory);
    finish(list);
    EXPECT_THAT(findings(), onlyFinding("use-after-free"));
  }
}

TEST_F(OnGpuLifetimes, AStalePointerIsCaughtAlthoughLaterAllocationsCouldTakeItsPlace) {
  NEEDS_KERNEL_ACCESSES();
  free(in);
  for (int i = 0; i < 100; ++i) EXPECT_NE(allocate(4).data(), in.data());
  must(launch(list, kernel("leave_alone"), 1, {in.data(), out.data()}));
  finish(list);
  EXPECT_THAT(findings(), IsEmpty());
  addOne(list, in, out);
  finishHarmful(list);
  EXPECT_THAT(findings(),
              ElementsAre(AllOf(HasSubstr("use-after-free"), HasSubstr("argument 0 ('in'), in a 16-byte"))));
  EXPECT_GIVES(OUT_OF_DEVICE_MEMORY, copy(list, out, in.data()));
  EXPECT_THAT(findings(), onlyFinding("use-after-free"));
}

TEST_F(OnGpuLifetimes, TheQuarantineIsBounded) {
  std::set<const void*> addresses;
  constexpr size_t kLives = 20'000;
  for (size_t i = 0; i < kLives; ++i) {
    const auto memory = allocate(4);
    addresses.insert(memory.data());
    free(memory);
  }
  EXPECT_LT(addresses.size(), kLives / 2);
}

TEST_F(OnGpuLifetimes, AListMayNameFreedMemoryUntilItIsSubmitted) {
  list = newList();
  addOne(list, in, out);
  must(execute(list));
  free(in);
  EXPECT_THAT(findings(), IsEmpty());
  // The simulator has kept the memory. From a real driver the job is withheld.
  EXPECT_EQ(execute(list), currentTarget() == Target::Sim ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_DEVICE_LOST);
  EXPECT_THAT(findings(), onlyFinding("use-after-free"));
}

TEST_F(OnGpuLifetimes, IndirectAccessNeedsTheFlagForItsKindOfMemoryOrResidency) {
  NEEDS_KERNEL_ACCESSES();
  const auto findingsWith = [&](uint32_t flags) {
    setIndirectly(out.data(), flags);
    finish(list);
    return findings();
  };
  EXPECT_THAT(findingsWith(0), onlyFinding("undeclared-indirect-access"));
  EXPECT_THAT(findingsWith(ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE),
              ElementsAre(HasSubstr("ACCESS_FLAG_HOST")));
  EXPECT_THAT(findingsWith(ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST), IsEmpty());
  must(ze.zeContextMakeMemoryResident(context, device, out.data(), 16));
  EXPECT_THAT(findingsWith(0), IsEmpty());
  must(ze.zeContextEvictMemory(context, device, out.data(), 16));
  EXPECT_THAT(findingsWith(0), onlyFinding("undeclared-indirect-access"));
}

TEST_F(OnGpuLifetimes, MakingMemoryResidentAgainDoesNotChangeWhatAnEarlierLaunchHad) {
  NEEDS_KERNEL_ACCESSES();
  must(ze.zeContextMakeMemoryResident(context, device, out.data(), 16));
  setIndirectly(out.data(), 0);
  must(ze.zeContextEvictMemory(context, device, out.data(), 16));
  must(ze.zeContextMakeMemoryResident(context, device, out.data(), 16));
  finish(list);
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(OnGpuLifetimes, AnArgumentMayAlsoBeReachedIndirectly) {
  const auto table = allocate<uint64_t>(4);
  table[0] = reinterpret_cast<uint64_t>(&table[1]);
  must(launch(list, kernel("set_indirectly"), 1, {table.data(), 5}));
  finish(list);
  EXPECT_EQ(table[1], 5);
}

TEST_F(OnGpuLifetimes, AContextMayGoBeforeItsObjects) {
  ze_event_handle_t event = newEvent();
  ze_command_list_handle_t regular = newList();
  const ze_context_desc_t descriptor{ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  must(ze.zeContextDestroy(context));
  must(ze.zeContextCreate(driver, &descriptor, &context));
  EXPECT_OK(ze.zeModuleDestroy(module));
  EXPECT_OK(ze.zeEventDestroy(event));
  EXPECT_OK(ze.zeCommandListDestroy(regular));
  EXPECT_OK(ze.zeCommandListDestroy(list));
  EXPECT_OK(ze.zeCommandQueueDestroy(queue));
}

TEST_F(OnGpuLifetimes, AChainedStructOrAFlagThatIsNotImplementedIsAFindingAndAHintIsNone) {
  NOT_IN_FRONT_OF_A_DRIVER("a real driver may implement them");
  const auto allocateWith = [&](uint32_t stype, uint32_t flags) {
    const std::array<abi::ChainLink, 2> link = {abi::ChainLink{stype}};
    const ze_host_mem_alloc_desc_t descriptor{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC, &link, flags};
    void* memory = nullptr;
    return ze.zeMemAllocHost(context, &descriptor, 8, 0, &memory);
  };
  constexpr uint32_t kReadOnly = 0x10;
  EXPECT_OK(
      allocateWith(ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC, ZE_HOST_MEM_ALLOC_FLAG_BIAS_CACHED));
  EXPECT_THAT(findings(), IsEmpty());
  EXPECT_GIVES(UNSUPPORTED_FEATURE, allocateWith(abi::ze_external_memmap_sysmem_ext_desc_t::kType, 0));
  EXPECT_THAT(findings(), onlyFinding("not-simulated"));
  EXPECT_GIVES(UNSUPPORTED_FEATURE,
               allocateWith(ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC, kReadOnly));
  EXPECT_THAT(findings(), onlyFinding("not-simulated"));
  EXPECT_THROW(newList(true), std::runtime_error);
  EXPECT_THAT(findings(), onlyFinding("not-simulated"));
}

TEST_F(OnGpuLifetimes, ResidencyCountsFromWhenTheJobCanStart) {
  NEEDS_KERNEL_ACCESSES();
  const auto findingsIf = [&](bool isGated) {
    out = allocate(4);
    ze_event_handle_t gate = newEvent();
    if (!isGated) must(ze.zeEventHostSignal(gate));
    must(launch(list, kernel("set_indirectly"), 4, {tableOf(out.data()).data(), 5}, {.wait = gate}));
    must(ze.zeContextMakeMemoryResident(context, device, out.data(), 16));
    must(ze.zeEventHostSignal(gate));
    finish(list);
    return findings();
  };
  EXPECT_THAT(findingsIf(true), IsEmpty());
  EXPECT_THAT(findingsIf(false), onlyFinding("undeclared-indirect-access"));
}

TEST_F(OnGpuLifetimes, DestroyingAContextFreesItsMemory) {
  fill(list, allocate(4), 1);
  const ze_context_desc_t descriptor{ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  must(ze.zeContextDestroy(context));
  must(ze.zeContextCreate(driver, &descriptor, &context));
  finish(list);
  EXPECT_THAT(findings(), onlyFinding("freed-in-flight"));
}

TEST_F(OnGpuLifetimes, TheFenceOfAnEmptyListCoversTheCallsBeforeIt) {
  ze_command_list_handle_t filling = newList();
  fill(filling, out, 7);
  must(submit(filling));
  must(execute(newList()));
  EXPECT_EQ(out[0], 7);
  must(ze.zeMemFree(context, out.data()));
}

TEST_F(OnGpuLifetimes, AKernelThatNobodyWaitsForStillRaces) {
  NEEDS_KERNEL_ACCESSES();
  const auto shared = allocate(4);
  ze_command_list_handle_t abandoned = newImmediateList();
  fill(abandoned, allocate(4), 1);
  addOne(abandoned, counting(4), shared);
  must(copy(list, allocate(4), shared.data()));
  finish(list);
  must(ze.zeCommandListDestroy(abandoned));
  EXPECT_THAT(findings(), ::testing::Contains(::testing::StartsWith("read-after-write")));
}

TEST_F(OnGpuLifetimes, AJobThatWaitsForAWithheldOneIsLostAlsoBehindAGate) {
  std::array events = {newEvent(), newEvent()};
  must(ze.zeCommandListAppendMemoryCopy(list, out.data(), counting(64).data(), 256, events[1], 0, nullptr));
  ze_command_list_handle_t dependent = newImmediateList();
  must(ze.zeCommandListAppendBarrier(dependent, nullptr, 2, events.data()));
  must(ze.zeEventHostSignal(events[0]));
  EXPECT_GIVES(DEVICE_LOST, ze.zeCommandListHostSynchronize(dependent, 60'000'000'000));
  EXPECT_THAT(findings(), onlyFinding("copy-outside-allocation"));
}

TEST_F(OnGpuLifetimes, TheFenceOfAWithheldJobCoversTheWorkBeforeIt) {
  ze_command_list_handle_t good = newList();
  fill(good, in, 5);
  must(submit(good));
  ze_command_list_handle_t bad = newList();
  must(ze.zeCommandListAppendMemoryCopy(bad, out.data(), counting(64).data(), 256, nullptr, 0, nullptr));
  EXPECT_GIVES(DEVICE_LOST, execute(bad));
  EXPECT_EQ(in[0], 5);
  EXPECT_THAT(findings(), onlyFinding("copy-outside-allocation"));
}

TEST_F(OnGpuLifetimes, ACopyIsHeldAgainstTheSizeOfAnotherContextsMemory) {
  const ze_context_desc_t descriptor{ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  const ze_host_mem_alloc_desc_t host{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
  ze_context_handle_t second = nullptr;
  void* memory = nullptr;
  must(ze.zeContextCreate(driver, &descriptor, &second));
  must(ze.zeMemAllocHost(second, &host, 16, 0, &memory));
  must(ze.zeCommandListAppendMemoryCopy(list, memory, counting(64).data(), 256, nullptr, 0, nullptr));
  EXPECT_GIVES(DEVICE_LOST, ze.zeCommandListHostSynchronize(list, UINT64_MAX));
  EXPECT_THAT(findings(), ::testing::Contains(::testing::StartsWith("copy-outside-allocation")));
}

TEST_F(OnGpuLifetimes, AnArgumentThatWasFreedBeforeTheLaunchIsAUseAfterFree) {
  free(in);
  launch(list, kernel("add_one"), 4, {in.data(), out.data()});
  finishHarmful(list);
  EXPECT_THAT(findings(), onlyFinding("use-after-free"));
}

}  // namespace
}  // namespace zesim::test
