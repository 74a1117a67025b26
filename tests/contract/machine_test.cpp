// Other devices, releases and settings. CMakeLists.txt gives each suite its own.
#include <filesystem>
#include <fstream>

#include "tests/contract/npu.h"

namespace zesim::test {
namespace {

class Machine : public Npu {
 protected:
  // Each as "name version", with the minor version alone.
  std::vector<std::string> extensions() {
    std::vector<ze_driver_extension_properties_t> found(20);
    uint32_t count = found.size();
    must(ze.zeDriverGetExtensionProperties(driver, &count, found.data()));
    std::vector<std::string> names;
    for (uint32_t i = 0; i < count; ++i)
      names.push_back(found[i].name + (' ' + std::to_string(ZE_MINOR_VERSION(found[i].version))));
    return names;
  }
  uint32_t importTypes() {
    ze_device_external_memory_properties_t properties{};
    must(ze.zeDeviceGetExternalMemoryProperties(device, &properties));
    return properties.memoryAllocationImportTypes;
  }
  // Made for Lunar Lake by driver 1.32.1.
  Creation loadSample() {
    std::ifstream file(ZESIM_SAMPLES "/addition-v1.blob", std::ios::binary);
    return create({std::istreambuf_iterator<char>(file), {}}, "", GraphFormat::Native);
  }
  static Ir oneOp(const std::string& op) {
    Ir ir;
    ir.result("out", ir.op("layer", op, {ir.parameter("x", "f16", {1, 1, 4})}, {1, 1, 4}));
    return ir;
  }
};
using OnMeteorLake = Machine;
using OnDriver6 = Machine;
using OnDriver28 = Machine;
using OnDriver30 = Machine;
using OnValidation = Machine;
using OnEagerSchedule = Machine;
using ::testing::Contains;

TEST_F(OnMeteorLake, S2_M10_G2_HasNeitherStridesNorImportNorOthersBinaries) {
  EXPECT_GIVES(INVALID_ARGUMENT, create(container(addition().xml()), kAllStrided).result);
  EXPECT_GIVES(UNSUPPORTED_FEATURE, import(&device, 8));
  EXPECT_EQ(importTypes(), 0x2);
  EXPECT_EQ(extensions().size(), 12);
  EXPECT_GIVES(INVALID_NATIVE_BINARY, loadSample().result);
  EXPECT_THAT(loadSample().log, HasSubstr("platform 4000"));
}

TEST_F(OnMeteorLake, L7_AFillIsACopy) {
  ze_command_list_handle_t list = newList();
  EXPECT_GIVES(UNINITIALIZED, ze.zeCommandListAppendMemoryFill(list, &list, "a", 1, 1, nullptr, 0, nullptr));
  EXPECT_OK(ze.zeCommandListAppendMemoryFill(list, allocateBytes(8), "a", 1, 9, nullptr, 0, nullptr));
  EXPECT_GIVES(DEVICE_LOST, execute(list));
  EXPECT_THAT(findings(), onlyFinding("copy-outside-allocation"));
}

TEST_F(OnMeteorLake, The256thQueueIsRefused) {
  for (int alive = 1; alive < 255; ++alive) newQueue();
  const ze_command_queue_desc_t descriptor{ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC};
  ze_command_queue_handle_t another = nullptr;
  EXPECT_GIVES(UNINITIALIZED, ze.zeCommandQueueCreate(context, device, &descriptor, &another));
  must(ze.zeCommandQueueDestroy(queue));
  EXPECT_OK(ze.zeCommandQueueCreate(context, device, &descriptor, &another));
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

TEST_F(OnDriver30, R3_StridesStayUntilOthersReplaceThem) {
  ze_graph_handle_t graph = compile(addition("i32", {2, 3}), kAllStrided);
  const auto frame = counting(40);
  const auto out = allocate(6);
  ze_command_list_handle_t list = newList(true);
  bind(graph, {frame.data(), allocate(6).data(), out.data()});
  must(bind(graph, 0, frame.data(), {1, 10}));
  must(append(list, graph));
  const auto expectRun = [&](auto what, int32_t secondRow, bool stale) {
    EXPECT_OK(execute(what));
    EXPECT_EQ(out[3], secondRow);
    EXPECT_THAT(findings(),
                AllOf(::testing::SizeIs(stale ? 1 : 0), ::testing::Each(HasSubstr("stale-strides"))));
  };
  expectRun(list, 10, false);
  bind(graph, {&frame[1]});
  expectRun(graph, 11, true);
  must(mutate(list, 0, 0, &frame[2]));
  expectRun(list, 12, true);
  must(mutate(list, 0, 0, &frame[2], Strides{1, 3}));
  must(mutate(list, 0, 0, &frame[3]));
  expectRun(list, 6, false);
}

TEST_F(OnDriver30, R4_R5_MisreportsOutputsAndTakesStridesForAnyArgument) {
  ze_graph_handle_t graph = compile(addition("i32", {2, 3}), R"(--config NPU_ENABLE_STRIDES_FOR="a")");
  ze_graph_argument_property_strides_t strides{};
  ze_graph_argument_properties_t properties{.pNext = &strides};
  must(graphs->pfnGetArgumentProperties(graph, 2, &properties));
  EXPECT_TRUE(strides.supportsDynamicStrides);
  bind(graph, {allocate(6).data(), allocate(6).data()});
  EXPECT_OK(bind(graph, 2, allocate(20).data(), {1, 10}));
  EXPECT_OK(execute(graph));
  EXPECT_THAT(findings(), onlyFinding("strides-ignored"));
  EXPECT_GIVES(INVALID_ARGUMENT, create("no magic here", "", GraphFormat::Native).result);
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
