#include <dlfcn.h>

#include "tests/contract/npu.h"

namespace zesim::test {
namespace {

using Device = Npu;

TEST_F(Device, G16_IsALunarLakeNpu) {
  ze_mutable_command_list_exp_properties_t lists;
  ze_device_properties_t properties{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES, &lists};
  EXPECT_OK(ze.zeDeviceGetProperties(device, &properties));
  EXPECT_STREQ(properties.name, "Intel(R) AI Boost");
  EXPECT_EQ(properties.type, ZE_DEVICE_TYPE_VPU);
  EXPECT_EQ(properties.deviceId, 0x643e);
  EXPECT_EQ(properties.numSlices, 6);
  EXPECT_EQ(properties.timerResolution, 52);
  EXPECT_EQ(lists.mutableCommandFlags, 0xc0);

  ze_device_graph_properties_2_t graph{};
  EXPECT_OK(graphs->pfnDeviceGetGraphProperties2(device, &graph));
  EXPECT_EQ(graph.graphExtensionVersion, 0x10010);
  EXPECT_EQ(graph.compilerVersion.minor, 29);
  EXPECT_EQ(graph.graphFormatsSupported, GraphFormat::NgraphLite);
  EXPECT_EQ(graph.runtimeVersion.minor, 13);
}

TEST_F(Device, D3_D7_D8_PropertyChainsAreChecked) {
  ChainLink stranger{0x1234, nullptr};
  ze_device_properties_t properties{.pNext = &stranger, .timerResolution = 77};
  EXPECT_GIVES(INVALID_ARGUMENT, ze.zeDeviceGetProperties(device, &properties));
  EXPECT_EQ(properties.vendorId, 0x8086);
  EXPECT_EQ(properties.timerResolution, 77);
  ze_device_ip_version_ext_t loop;
  loop.pNext = properties.pNext = &loop;
  EXPECT_GIVES(INVALID_ARGUMENT, ze.zeDeviceGetProperties(device, &properties));
}

TEST_F(Device, D6_R7_ExtensionsAreCountedThenListed) {
  std::array<ze_driver_extension_properties_t, 20> extensions{};
  uint32_t count = 2;
  EXPECT_GIVES(INVALID_NULL_POINTER, ze.zeDriverGetExtensionProperties(driver, &count, nullptr));
  EXPECT_OK(ze.zeDriverGetExtensionProperties(driver, &count, extensions.data()));
  EXPECT_STREQ(extensions[0].name, "ZE_extension_graph");
  EXPECT_STREQ(extensions[2].name, "");
  count = extensions.size();
  EXPECT_OK(ze.zeDriverGetExtensionProperties(driver, &count, extensions.data()));
  EXPECT_EQ(count, 13);
  EXPECT_STREQ(extensions[5].name, "ZE_extension_external_memmap_sysmem");
}

TEST_F(Device, D5_AnyGraphNameGivesTheOneFullTable) {
  void* table = nullptr;
  EXPECT_OK(ze.zeDriverGetExtensionFunctionAddress(driver, "ZE_extension_graph_9_9", &table));
  EXPECT_EQ(table, graphs);
  EXPECT_THAT(std::span(static_cast<void**>(table), 31), ::testing::Each(::testing::NotNull()));
  EXPECT_GIVES(INVALID_ARGUMENT,
               ze.zeDriverGetExtensionFunctionAddress(driver, "ZE_extension_driver_npu", &table));
}

TEST_F(Device, D1_D2_D14_K9_NullsAndStubs) {
  if (!loaderWrapsHandles()) {
    EXPECT_GIVES(INVALID_NULL_HANDLE, ze.zeCommandListClose(nullptr));
    EXPECT_GIVES(UNSUPPORTED_FEATURE, ze.zeMemFreeExt(context, nullptr, nullptr));  // a null slot, rule K9
  }
  EXPECT_GIVES(INVALID_NULL_HANDLE, graphs->pfnDestroy(nullptr));
  EXPECT_GIVES(INVALID_NULL_POINTER, graphs->pfnCreate(nullptr, device, nullptr, nullptr));
  EXPECT_GIVES(INVALID_NULL_POINTER, ze.zeDeviceGetProperties(device, nullptr));
  EXPECT_GIVES(UNSUPPORTED_FEATURE, ze.zeContextMakeMemoryResident(context, device, allocateBytes(8), 8));
}

TEST_F(Device, D4_AStaleOrForeignHandleIsAFindingNotACrash) {
  ze_graph_handle_t graph = compile(addition());
  EXPECT_OK(graphs->pfnDestroy(graph));
  EXPECT_THAT(findings(), IsEmpty());
  EXPECT_GIVES(INVALID_NULL_HANDLE, graphs->pfnDestroy(graph));
  EXPECT_THAT(findings(), onlyFinding("stale-handle"));
  EXPECT_GIVES(INVALID_NULL_HANDLE, graphs->pfnEvict(reinterpret_cast<ze_graph_handle_t>(queue)));
  EXPECT_THAT(findings(), onlyFinding("stale-handle"));
}

TEST_F(Device, D9_D10_K4_K11_AGetterWritesOnlyTheSlotsOfTheLoadersVersion) {
  void* library = dlopen("libze_zesim_npu.so.1", RTLD_NOW | RTLD_NOLOAD);
  ASSERT_NE(library, nullptr);
  auto* getter =
      reinterpret_cast<ze_result_t (*)(uint32_t, void**)>(dlsym(library, "zeGetGlobalProcAddrTable"));
  std::array<void*, 3> slots{};
  EXPECT_GIVES(INVALID_ARGUMENT, getter(0x10004, nullptr));
  EXPECT_GIVES(UNSUPPORTED_VERSION, getter(0x20000, slots.data()));
  EXPECT_OK(getter(0x10009, slots.data()));
  EXPECT_THAT(slots, ElementsAre(::testing::NotNull(), nullptr, nullptr));
  EXPECT_OK(getter(0x1000a, slots.data()));
  EXPECT_THAT(slots, ElementsAre(::testing::NotNull(), ::testing::NotNull(), nullptr));
  // Rules D9 and K11: the driver itself turns down a request for GPUs.
  EXPECT_GIVES(UNINITIALIZED, reinterpret_cast<signature::zeInit_t*>(slots[0])(ZE_INIT_FLAG_GPU_ONLY));
}

}  // namespace
}  // namespace zesim::test
