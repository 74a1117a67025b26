// Level Zero's core API after version 1.4, where Debian 12's headers stop. Layouts and values are
// Level Zero's; the declarations are in our namespace, so that they can stand beside newer headers.
#pragma once

#include <level_zero/ze_api.h>

#include <array>
#include <cstddef>
#include <cstdint>

namespace zesim::abi {

// What every chained struct starts with. The families of extensions number their structs independently.
struct ChainLink {
  uint32_t stype;
  const void* pNext;
};

inline constexpr const char* kMutableListExtension = "ZE_experimental_mutable_command_list";
inline constexpr const char* kMemoryImportExtension = "ZE_extension_external_memmap_sysmem";
inline constexpr const char* kCounterBasedPoolExtension = "ZE_experimental_event_pool_counter_based";
inline constexpr const char* kDdiHandlesExtension = "ZE_extension_driver_ddi_handles";

inline constexpr uint32_t kInitGpu = 0x1;
inline constexpr uint32_t kInitNpu = 0x2;
inline constexpr uint32_t kMutateGraphArguments = 0x80;

inline constexpr uint32_t kQueueInOrder = 0x2;
inline constexpr uint32_t kListInOrder = 0x8;
// All the flags of each kind, up to API 1.17.
inline constexpr uint32_t kQueueFlags = 0x7;
inline constexpr uint32_t kListFlags = 0x3f;
inline constexpr uint32_t kEventPoolFlags = 0xf;
// Those that only bias caching and placement.
inline constexpr uint32_t kHostMemoryHints = 0xf;
inline constexpr uint32_t kDeviceMemoryHints = 0x7;

// The type of the relaxed allocation limits, in both of its forms.
inline constexpr std::array<uint32_t, 2> kRelaxedLimits = {0x20001, 0x10016};

// Chained structs that change no result: relaxed allocation limits in both forms, compression, power saving,
// how the host waits for an event, and which engine makes a queue's copies.
inline constexpr std::array<uint32_t, 6> kHints = {kRelaxedLimits[0], kRelaxedLimits[1], 0x1000b,
                                                   0x20007,           0x2003c,           0x3001b};

struct ze_init_driver_type_desc_t {
  static constexpr uint32_t kType = 0x20021;
  uint32_t stype = kType;
  const void* pNext = nullptr;
  uint32_t flags = 0;
};
static_assert(sizeof(ze_init_driver_type_desc_t) == 24);

struct ze_device_ip_version_ext_t {
  static constexpr uint32_t kType = 0x1000f;
  uint32_t stype = kType;
  const void* pNext = nullptr;
  uint32_t ipVersion = 0;
};
static_assert(sizeof(ze_device_ip_version_ext_t) == 24);

struct ze_external_memmap_sysmem_ext_desc_t {
  static constexpr uint32_t kType = 0x20037;
  uint32_t stype = kType;
  const void* pNext = nullptr;
  void* pSystemMemory = nullptr;
  uint64_t size = 0;
};
static_assert(sizeof(ze_external_memmap_sysmem_ext_desc_t) == 32);

struct ze_mutable_command_list_exp_properties_t {
  static constexpr uint32_t kType = 0x20015;
  uint32_t stype = kType;
  void* pNext = nullptr;
  uint32_t mutableCommandListFlags = 0;
  uint32_t mutableCommandFlags = 0;
};
static_assert(sizeof(ze_mutable_command_list_exp_properties_t) == 24);

template <uint32_t Type>
struct FlagsDescriptor {
  static constexpr uint32_t kType = Type;
  uint32_t stype = kType;
  const void* pNext = nullptr;
  uint32_t flags = 0;
};
using ze_event_pool_counter_based_exp_desc_t = FlagsDescriptor<0x20014>;
using ze_driver_ddi_handles_ext_properties_t = FlagsDescriptor<0x20027>;
using ze_mutable_command_list_exp_desc_t = FlagsDescriptor<0x20016>;
using ze_mutable_command_id_exp_desc_t = FlagsDescriptor<0x20017>;
using ze_mutable_commands_exp_desc_t = FlagsDescriptor<0x20018>;
static_assert(sizeof(ze_mutable_commands_exp_desc_t) == 24);

struct ze_mutable_graph_argument_exp_desc_t {
  static constexpr uint32_t kType = 0x20020;
  uint32_t stype = kType;
  const void* pNext = nullptr;
  uint64_t commandId = 0;
  uint32_t argIndex = 0;
  const void* pArgValue = nullptr;
};
static_assert(sizeof(ze_mutable_graph_argument_exp_desc_t) == 40);
static_assert(offsetof(ze_mutable_graph_argument_exp_desc_t, pArgValue) == 32);

struct ze_runtime_requirements_graph_desc_t {
  static constexpr uint32_t kType = 0x20045;
  uint32_t stype = kType;
  const void* pNext = nullptr;
  void* requirementsSrc = nullptr;  // a graph's handle
};
static_assert(sizeof(ze_runtime_requirements_graph_desc_t) == 24);

enum class Requirements : uint32_t { NotApplicable, Met, MetButRecompile, NotMet };
struct ze_validate_runtime_requirements_output_t {
  static constexpr uint32_t kType = 0x20046;
  uint32_t stype = kType;
  void* pNext = nullptr;
  Requirements result = Requirements::NotApplicable;
};
static_assert(sizeof(ze_validate_runtime_requirements_output_t) == 24);

enum class CompilerInfo : uint32_t { SpirvCapabilities = 1, SpirvExtensions, CompilerOptions, DriverOptions };

struct ze_group_size_t {
  uint32_t groupSizeX;
  uint32_t groupSizeY;
  uint32_t groupSizeZ;
};

struct ze_command_list_append_launch_kernel_param_cooperative_desc_t {
  static constexpr uint32_t kType = 0x20036;
  uint32_t stype = kType;
  const void* pNext = nullptr;
  ze_bool_t isCooperative = 0;
};
static_assert(sizeof(ze_command_list_append_launch_kernel_param_cooperative_desc_t) == 24);

// Declared for their types alone: take their addresses from the loader.
ze_result_t zeInitDrivers(uint32_t*, ze_driver_handle_t*, ze_init_driver_type_desc_t*);
ze_result_t zeDriverGetLastErrorDescription(ze_driver_handle_t, const char**);
ze_result_t zeDeviceGetRootDevice(ze_device_handle_t, ze_device_handle_t*);
ze_result_t zeDeviceGetRuntimeRequirements(ze_device_handle_t, const void*, size_t*, char*);
ze_result_t zeDeviceGetRuntimeRequirementsKey(ze_device_handle_t, const char**);
ze_result_t zeDeviceValidateRuntimeRequirements(ze_device_handle_t, const char*,
                                                ze_validate_runtime_requirements_output_t*);
ze_result_t zeDeviceGetCompilerInfo(ze_device_handle_t, CompilerInfo, const void*, size_t*, void*);
ze_result_t zeMemPutIpcHandle(ze_context_handle_t, ze_ipc_mem_handle_t);
ze_result_t zeEventPoolPutIpcHandle(ze_context_handle_t, ze_ipc_event_pool_handle_t);
ze_result_t zeCommandQueueGetOrdinal(ze_command_queue_handle_t, uint32_t*);
ze_result_t zeCommandQueueGetIndex(ze_command_queue_handle_t, uint32_t*);
ze_result_t zeCommandListGetDeviceHandle(ze_command_list_handle_t, ze_device_handle_t*);
ze_result_t zeCommandListGetOrdinal(ze_command_list_handle_t, uint32_t*);
ze_result_t zeCommandListAppendLaunchKernelWithParameters(ze_command_list_handle_t, ze_kernel_handle_t,
                                                          const ze_group_count_t*, const void*,
                                                          ze_event_handle_t, uint32_t, ze_event_handle_t*);
ze_result_t zeCommandListAppendLaunchKernelWithArguments(ze_command_list_handle_t, ze_kernel_handle_t,
                                                         ze_group_count_t, ze_group_size_t, void**,
                                                         const void*, ze_event_handle_t, uint32_t,
                                                         ze_event_handle_t*);
ze_result_t zeCommandListImmediateAppendCommandListsExp(ze_command_list_handle_t, uint32_t,
                                                        ze_command_list_handle_t*, ze_event_handle_t,
                                                        uint32_t, ze_event_handle_t*);
ze_result_t zeCommandListImmediateAppendCommandListsWithParameters(ze_command_list_handle_t, uint32_t,
                                                                   ze_command_list_handle_t*, const void*,
                                                                   ze_event_handle_t, uint32_t,
                                                                   ze_event_handle_t*);
ze_result_t zeCommandListHostSynchronize(ze_command_list_handle_t, uint64_t);
ze_result_t zeCommandListImmediateGetIndex(ze_command_list_handle_t, uint32_t*);
ze_result_t zeCommandListIsImmediate(ze_command_list_handle_t, ze_bool_t*);
ze_result_t zeCommandListGetNextCommandIdExp(ze_command_list_handle_t,
                                             const ze_mutable_command_id_exp_desc_t*, uint64_t*);
ze_result_t zeCommandListUpdateMutableCommandsExp(ze_command_list_handle_t,
                                                  const ze_mutable_commands_exp_desc_t*);

}  // namespace zesim::abi
