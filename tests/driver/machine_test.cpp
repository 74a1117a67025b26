// Other devices, releases and settings. CMakeLists.txt gives each suite its own.
#include <filesystem>
#include <fstream>

#include "sim/core/system/files.h"
#include "tests/contract/npu.h"

namespace zesim::test {
namespace {

class Machine : public Npu {
 protected:
  // Made for Lunar Lake by driver 1.32.1.
  Creation loadSample() {
    return create(sim::readFile(ZESIM_SAMPLES "/addition-v1.blob"), "", GraphFormat::Native);
  }
  static Ir oneOp(const std::string& op) {
    Ir ir;
    ir.result("out", ir.op("layer", op, {ir.parameter("x", "f16", {1, 1, 4})}, {1, 1, 4}));
    return ir;
  }
};
using OnDriver6 = Machine;
using OnDriver28 = Machine;
using OnMeteorLake = Machine;
using OnValidation = Machine;
using OnEagerSchedule = Machine;
using ::testing::Contains;

TEST_F(Machine, G16_IsALunarLakeNpu) {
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

TEST_F(Machine, R7_ListsTheExtensionsOfTheDefaultRelease) {
  EXPECT_THAT(extensions(), AllOf(::testing::SizeIs(13), Contains("ZE_extension_graph 16"),
                                  Contains("ZE_extension_external_memmap_sysmem 0")));
}

TEST_F(Machine, ANativeBinaryOfFormat1StillLoads) {
  ze_graph_handle_t graph = loadSample().graph;
  const auto out = allocate(3);
  bind(graph, {counting(3).data(), &counting(13)[10], out.data()});
  must(bind(graph, 0, counting(9).data(), {3}));
  EXPECT_OK(execute(graph));
  EXPECT_THAT(out, ElementsAre(10, 14, 18));
}

TEST_F(OnMeteorLake, G2_RefusesAnotherPlatformsBinary) {
  EXPECT_GIVES(INVALID_NATIVE_BINARY, loadSample().result);
  EXPECT_THAT(loadSample().log, HasSubstr("platform 4000"));
}

TEST_F(OnDriver6, R1_ListsEachGraphVersionUnderItsOwnName) {
  EXPECT_THAT(extensions(), AllOf(Contains("ZE_extension_graph 0"), Contains("ZE_extension_graph_1_1 1"),
                                  Contains("ZE_extension_graph_1_6 6"),
                                  Contains("ZE_experimental_mutable_command_list 0"), ::testing::SizeIs(9)));
  EXPECT_NE(graphs->pfnDeviceGetGraphProperties2, nullptr);
  EXPECT_EQ(graphs->pfnGetNativeBinary2, nullptr);
}

TEST_F(OnDriver6, K10_LacksWhatCameLater) {
  uint32_t count = 0;
  ze_init_driver_type_desc_t types{.flags = kInitNpu};
  const ze_command_queue_desc_t descriptor{ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC};
  ze_command_list_handle_t list = nullptr;
  EXPECT_GIVES(UNSUPPORTED_FEATURE, ze.zeInitDrivers(&count, nullptr, &types));
  EXPECT_GIVES(UNSUPPORTED_FEATURE, ze.zeCommandListCreateImmediate(context, device, &descriptor, &list));
  const Creation creation = create(container(oneOp("MaxPool-14").xml()));
  EXPECT_GIVES(UNKNOWN, creation.result);
  EXPECT_THAT(creation.log, HasSubstr("opset14"));
}

TEST_F(OnDriver28, R2_R6_HasImportButNoStrides) {
  ze_graph_argument_property_strides_t strides{.supportsDynamicStrides = true};
  ze_graph_argument_properties_t properties{.pNext = &strides};
  EXPECT_OK(graphs->pfnGetArgumentProperties(compile(addition()), 0, &properties));
  EXPECT_TRUE(strides.supportsDynamicStrides);
  EXPECT_EQ(properties.pNext, nullptr);
  EXPECT_EQ(graphs->pfnSetArgumentValue2, nullptr);
  EXPECT_EQ(importTypes(), 0x102);
  EXPECT_THAT(extensions(), ::testing::Not(Contains(HasSubstr("memmap"))));
}

TEST_F(OnDriver28, RefusesNewerOpsAndBinaries) {
  EXPECT_THAT(create(container(oneOp("IsFinite-10").xml())).log, HasSubstr("Unsupported operation"));
  EXPECT_THAT(create(container(replaced(addition().xml(), "2,3,4", "?,3,4"))).log,
              HasSubstr("Upper bounds were not specified"));
  EXPECT_GIVES(INVALID_NATIVE_BINARY, loadSample().result);
  EXPECT_THAT(loadSample().log, HasSubstr("1.32.1"));
}

TEST_F(OnValidation, D11_G17_TypesAndChainsMustBeExact) {
  ze_graph_handle_t graph = compile(addition());
  ze_graph_argument_property_strides_t strides{};
  ze_graph_argument_properties_3_t argument{.pNext = &strides};
  ze_graph_properties_t properties{.pNext = &strides};
  EXPECT_OK(graphs->pfnGetArgumentProperties3(graph, 0, &argument));
  argument.stype = 0x4;
  EXPECT_GIVES(INVALID_ARGUMENT, graphs->pfnGetArgumentProperties3(graph, 0, &argument));
  EXPECT_GIVES(INVALID_ARGUMENT, graphs->pfnGetProperties(graph, &properties));

  const std::string input = container(addition().xml());
  ze_graph_desc_t descriptor{.format = GraphFormat::NgraphLite,
                             .inputSize = input.size(),
                             .pInput = reinterpret_cast<const uint8_t*>(input.data()),
                             .pBuildFlags = ""};
  ze_graph_query_network_handle_t query = nullptr;
  EXPECT_OK(graphs->pfnCreate(context, device, &descriptor, &graph));
  EXPECT_GIVES(INVALID_ARGUMENT, graphs->pfnQueryNetworkCreate(context, device, &descriptor, &query));
  ze_graph_input_hash_t hash{.hash = 7};
  descriptor.pNext = &hash;
  const ze_graph_desc_2_t longer{.pNext = &hash,
                                 .format = descriptor.format,
                                 .inputSize = descriptor.inputSize,
                                 .pInput = descriptor.pInput,
                                 .pBuildFlags = ""};
  EXPECT_OK(graphs->pfnCreate(context, device, &descriptor, &graph));
  EXPECT_OK(graphs->pfnQueryNetworkCreate2(context, device, &longer, &query));
  descriptor.stype = 0;
  EXPECT_GIVES(INVALID_ARGUMENT, graphs->pfnCreate(context, device, &descriptor, &graph));
}

TEST_F(OnEagerSchedule, AJobRunsAsSoonAsItCan) {
  const auto cells = counting(3);
  ze_event_handle_t event = newEvent();
  ze_command_list_handle_t list = newList();
  must(ze.zeCommandListAppendMemoryCopy(list, cells.data(), &cells[2], 4, nullptr, 0, nullptr));
  must(ze.zeCommandListAppendMemoryCopy(list, &cells[1], &cells[2], 4, nullptr, 1, &event));
  must(submit(list));
  EXPECT_THAT(cells, ElementsAre(2, 1, 2));
  must(ze.zeEventHostSignal(event));
  EXPECT_THAT(cells, ElementsAre(2, 2, 2));
}

class OnCache : public Npu {
 protected:
  OnCache() { std::filesystem::remove_all(folder); }

  // "found", "stored" or nothing.
  std::string status(int64_t length, uint32_t flags = 0, const std::string& buildFlags = "") {
    const Creation creation =
        create(container(addition("f16", {length}).xml()), buildFlags, GraphFormat::NgraphLite, flags);
    ze_graph_properties_3_t properties{};
    must(graphs->pfnGetProperties3(creation.graph, &properties));
    EXPECT_EQ(properties.flags, creation.log.ends_with("found\n") ? 0x1 : 0x2);
    return creation.log.empty() ? ""
                                : creation.log.substr(creation.log.rfind(':') + 1,
                                                      creation.log.size() - creation.log.rfind(':') - 2);
  }

  std::filesystem::path folder = std::getenv("ZE_INTEL_NPU_CACHE_DIR");
};

TEST_F(OnCache, C2_C3_TheKeyHoldsTheModelAndItsFlags) {
  EXPECT_EQ(status(1), "stored");
  EXPECT_EQ(status(1), "found");
  EXPECT_EQ(status(1, kDisableCaching), "");
  EXPECT_EQ(status(1, 0, R"(--config NPU_TILES="1")"), "stored");
  EXPECT_EQ(status(2), "stored");
  for (const auto& file : std::filesystem::directory_iterator(folder))
    std::fstream(file.path()).seekp(100) << "damage";
  EXPECT_EQ(status(1), "stored");
  EXPECT_EQ(status(1), "found");
}

TEST_F(OnCache, C4_AHitLeavesTheTimeOfModificationAlone) {
  status(1);
  const std::filesystem::path entry = std::filesystem::directory_iterator(folder)->path();
  const auto written = last_write_time(entry) - std::chrono::hours(1);
  last_write_time(entry, written);
  EXPECT_EQ(status(1), "found");
  EXPECT_EQ(last_write_time(entry), written);
}

TEST_F(OnCache, C2_AnInputHashStandsForTheBytes) {
  ze_graph_input_hash_t hash{.hash = 7};
  ze_graph_argument_properties_t properties{};
  for (const int64_t length : {1, 2}) {
    const std::string input = container(addition("f16", {length}).xml());
    const ze_graph_desc_2_t descriptor{.pNext = &hash,
                                       .format = GraphFormat::NgraphLite,
                                       .inputSize = input.size(),
                                       .pInput = reinterpret_cast<const uint8_t*>(input.data())};
    ze_graph_handle_t graph = nullptr;
    must(graphs->pfnCreate2(context, device, &descriptor, &graph));
    must(graphs->pfnGetArgumentProperties(graph, 0, &properties));
  }
  EXPECT_EQ(properties.dims[0], 1);
}

TEST_F(OnCache, C1_G20_TheLeastRecentlyReadEntryGoesFirst) {
  ze_result_t (*setSize)(size_t) = nullptr;
  ze_graph_memory_query_t use{};
  must(ze.zeDriverGetExtensionFunctionAddress(driver, "zexDiskCacheSetSize",
                                              reinterpret_cast<void**>(&setSize)));
  for (const int64_t length : {1, 2, 1}) status(length);
  must(graphs->pfnQueryContextMemory(context, MemoryQuery::DriverCache, &use));
  EXPECT_EQ(use.total, 1000000);
  must(setSize(use.allocated));
  status(3);
  EXPECT_EQ(status(1), "found");
  EXPECT_EQ(status(2), "stored");
}

}  // namespace
}  // namespace zesim::test
