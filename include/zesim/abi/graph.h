// The NPU's graph extension, up to version 1.19. Layouts and values are Intel's.
#pragma once

#include "zesim/abi/core.h"

// Level Zero's own name for it, so that there is one such type, whether or not its headers have it yet.
struct _ze_graph_handle_t;  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)

namespace zesim::abi {

inline constexpr const char* kGraphExtension = "ZE_extension_graph";
// The argument that holds the shape of a bounded one has this before that one's name.
inline constexpr const char* kShapeArgumentPrefix = "vpux_ie_shape_";

using GraphHandle = ::_ze_graph_handle_t;
using ze_graph_handle_t = GraphHandle*;
using ze_graph_build_log_handle_t = struct BuildLogHandle*;
using ze_graph_query_network_handle_t = struct NetworkQueryHandle*;
using ze_graph_profiling_query_handle_t = struct ProfilingQueryHandle*;

inline constexpr size_t kNameSize = 256;
inline constexpr size_t kArgumentDimensions = 5;
inline constexpr size_t kMetadataDimensions = 8;
inline constexpr size_t kTensorNames = 32;

enum class GraphFormat : uint32_t { Native = 1, NgraphLite = 2 };
enum class ArgumentType : uint32_t { Input, Output };
enum class MemoryQuery : uint32_t { Ddr = 1, DriverCache, ProgramCache };
enum class OptionKind : uint32_t { Compiler = 1, Driver };

enum class Precision : uint32_t {
  Unknown,
  Fp32,
  Fp16,
  Uint16,
  Uint8,
  Int32,
  Int16,
  Int8,
  Bin,
  Bf16,
  Uint32,
  Uint4,
  Int4,
  Dynamic,
  Boolean,
  Fp64,
  Uint64,
  Int64,
  Nf4
};
enum class MetadataType : uint32_t {
  Undefined,
  Dynamic,
  Boolean,
  Bf16,
  F16,
  F32,
  F64,
  I4,
  I8,
  I16,
  I32,
  I64,
  U1,
  U4,
  U8,
  U16,
  U32,
  U64
};
enum class Layout : uint32_t { Any, Nchw, Nhwc, Ncdhw, Ndhwc, C = 0x60, Chw = 0x80, Nc = 0xc1, Cn = 0xc2 };

// ze_graph_desc_2_t::flags
inline constexpr uint32_t kDisableCaching = 0x1;
inline constexpr uint32_t kEnableProfiling = 0x2;
inline constexpr uint32_t kInputPersistent = 0x4;
inline constexpr uint32_t kSecureCompile = 0x8;
inline constexpr uint32_t kOptimizeForDynamicShapes = 0x10;

// ze_graph_properties_3_t::flags
inline constexpr uint32_t kLoadedFromCache = 0x1;
inline constexpr uint32_t kCompiled = 0x2;
inline constexpr uint32_t kPrecompiled = 0x4;
inline constexpr uint32_t kNoStandardAllocation = 0x8;
inline constexpr uint32_t kProfilingEnabled = 0x10;

inline constexpr uint32_t kStageInitialize = 0x2;

// What mutable lists used before the core API took them over.
inline constexpr uint32_t kMutateGraphArgumentsDeprecated = 0x40;
inline constexpr uint32_t kMutableGraphArgumentTypeDeprecated = 0x7;

struct ze_graph_compiler_version_info_t {
  uint16_t major;
  uint16_t minor;
};

struct ze_graph_version_info_t {
  uint32_t major;
  uint32_t minor;
  uint32_t patch;
};

// A later version of a struct starts with the fields of the earlier one. These macros hold them once.
#define ZESIM_HEADER(type)                \
  static constexpr uint32_t kType = type; \
  uint32_t stype = kType;                 \
  void* pNext = nullptr;

#define ZESIM_DEVICE_GRAPH_FIELDS                   \
  uint32_t graphExtensionVersion;                   \
  ze_graph_compiler_version_info_t compilerVersion; \
  GraphFormat graphFormatsSupported;                \
  uint32_t maxOVOpsetVersionSupported;

#define ZESIM_DESCRIPTOR_FIELDS \
  GraphFormat format;           \
  size_t inputSize;             \
  const uint8_t* pInput;        \
  const char* pBuildFlags;

#define ZESIM_ARGUMENT_FIELDS         \
  char name[kNameSize];               \
  ArgumentType type;                  \
  uint32_t dims[kArgumentDimensions]; \
  Precision networkPrecision;         \
  Layout networkLayout;               \
  Precision devicePrecision;          \
  Layout deviceLayout;

struct ze_device_graph_properties_t {
  ZESIM_HEADER(0x1)
  ZESIM_DEVICE_GRAPH_FIELDS
};
static_assert(sizeof(ze_device_graph_properties_t) == 32);

struct ze_device_graph_properties_2_t {
  ZESIM_HEADER(0xf)
  ZESIM_DEVICE_GRAPH_FIELDS
  ze_graph_version_info_t elfVersion;
  ze_graph_version_info_t runtimeVersion;
};
static_assert(sizeof(ze_device_graph_properties_2_t) == 56);

struct ze_graph_desc_t {
  ZESIM_HEADER(0x2)
  ZESIM_DESCRIPTOR_FIELDS
};
static_assert(sizeof(ze_graph_desc_t) == 48);

struct ze_graph_desc_2_t {
  ZESIM_HEADER(0xe)
  ZESIM_DESCRIPTOR_FIELDS
  uint32_t flags;
};
static_assert(sizeof(ze_graph_desc_2_t) == 56);

struct ze_graph_input_hash_t {
  ZESIM_HEADER(0x8)
  uint64_t hash;
};
static_assert(sizeof(ze_graph_input_hash_t) == 24);

struct ze_graph_properties_t {
  ZESIM_HEADER(0x3)
  uint32_t numGraphArgs;
};
static_assert(sizeof(ze_graph_properties_t) == 24);

struct ze_graph_properties_2_t {
  ZESIM_HEADER(0x10)
  uint32_t numGraphArgs;
  uint32_t initStageRequired;
};
static_assert(sizeof(ze_graph_properties_2_t) == 24);

struct ze_graph_properties_3_t {
  ZESIM_HEADER(0x11)
  uint32_t numGraphArgs;
  uint32_t initStageRequired;
  uint32_t flags;
};
static_assert(sizeof(ze_graph_properties_3_t) == 32);

struct ze_graph_argument_properties_t {
  ZESIM_HEADER(0x4)
  ZESIM_ARGUMENT_FIELDS
};
static_assert(sizeof(ze_graph_argument_properties_t) == 312);

struct ze_graph_argument_properties_2_t {
  ZESIM_HEADER(0xc)
  ZESIM_ARGUMENT_FIELDS
  float quantReverseScale;
  uint8_t quantZeroPoint;
};
static_assert(sizeof(ze_graph_argument_properties_2_t) == 320);

struct ze_graph_argument_properties_3_t {
  ZESIM_HEADER(0xd)
  ZESIM_ARGUMENT_FIELDS
  float quantReverseScale;
  uint8_t quantZeroPoint;
  uint32_t dims_count;
  char debug_friendly_name[kNameSize];
  char associated_tensor_names[kTensorNames][kNameSize];
  uint32_t associated_tensor_names_count;
};
static_assert(sizeof(ze_graph_argument_properties_3_t) == 8776);
static_assert(offsetof(ze_graph_argument_properties_3_t, dims_count) == 320);

struct ze_graph_argument_metadata_t {
  ZESIM_HEADER(0x6)
  ArgumentType type;
  char friendly_name[kNameSize];
  MetadataType data_type;
  uint64_t shape[kMetadataDimensions];
  uint32_t shape_size;
  char tensor_names[kTensorNames][kNameSize];
  uint32_t tensor_names_count;
  char input_name[kNameSize];
};
static_assert(sizeof(ze_graph_argument_metadata_t) == 8800);
static_assert(offsetof(ze_graph_argument_metadata_t, input_name) == 8544);

struct ze_graph_argument_property_strides_t {
  ZESIM_HEADER(0x9)
  bool supportsDynamicStrides;
};
static_assert(sizeof(ze_graph_argument_property_strides_t) == 24);

struct ze_graph_argument_value_tensor_t {
  ZESIM_HEADER(0xa)
  const void* pTensor;
};
static_assert(sizeof(ze_graph_argument_value_tensor_t) == 24);

struct ze_graph_argument_value_strides_t {
  ZESIM_HEADER(0xb)
  uint32_t userStrides[kArgumentDimensions];  // in elements, innermost dimension first
};
static_assert(sizeof(ze_graph_argument_value_strides_t) == 40);

#undef ZESIM_HEADER
#undef ZESIM_DEVICE_GRAPH_FIELDS
#undef ZESIM_DESCRIPTOR_FIELDS
#undef ZESIM_ARGUMENT_FIELDS

struct ze_graph_memory_query_t {
  uint64_t total;
  uint64_t allocated;
};

// X(member, minor version of the extension that added it, parameters...), in the table's order.
// clang-format off
#define ZESIM_GRAPH_SLOTS(X) \
  X(pfnCreate, 0, ze_context_handle_t, ze_device_handle_t, const ze_graph_desc_t*, ze_graph_handle_t*) \
  X(pfnDestroy, 0, ze_graph_handle_t) \
  X(pfnGetProperties, 0, ze_graph_handle_t, ze_graph_properties_t*) \
  X(pfnGetArgumentProperties, 0, ze_graph_handle_t, uint32_t, ze_graph_argument_properties_t*) \
  X(pfnSetArgumentValue, 0, ze_graph_handle_t, uint32_t, const void*) \
  X(pfnAppendGraphInitialize, 0, ze_command_list_handle_t, ze_graph_handle_t, ze_event_handle_t, uint32_t, \
    ze_event_handle_t*) \
  X(pfnAppendGraphExecute, 0, ze_command_list_handle_t, ze_graph_handle_t, ze_graph_profiling_query_handle_t, \
    ze_event_handle_t, uint32_t, ze_event_handle_t*) \
  X(pfnGetNativeBinary, 0, ze_graph_handle_t, size_t*, uint8_t*) \
  X(pfnDeviceGetGraphProperties, 0, ze_device_handle_t, ze_device_graph_properties_t*) \
  X(pfnGraphGetArgumentMetadata, 1, ze_graph_handle_t, uint32_t, ze_graph_argument_metadata_t*) \
  X(pfnGetArgumentProperties2, 1, ze_graph_handle_t, uint32_t, ze_graph_argument_properties_2_t*) \
  X(pfnGetArgumentProperties3, 2, ze_graph_handle_t, uint32_t, ze_graph_argument_properties_3_t*) \
  X(pfnQueryNetworkCreate, 3, ze_context_handle_t, ze_device_handle_t, const ze_graph_desc_t*, \
    ze_graph_query_network_handle_t*) \
  X(pfnQueryNetworkDestroy, 3, ze_graph_query_network_handle_t) \
  X(pfnQueryNetworkGetSupportedLayers, 3, ze_graph_query_network_handle_t, size_t*, char*) \
  X(pfnBuildLogGetString, 4, ze_graph_handle_t, uint32_t*, char*) \
  X(pfnCreate2, 5, ze_context_handle_t, ze_device_handle_t, const ze_graph_desc_2_t*, ze_graph_handle_t*) \
  X(pfnQueryNetworkCreate2, 5, ze_context_handle_t, ze_device_handle_t, const ze_graph_desc_2_t*, \
    ze_graph_query_network_handle_t*) \
  X(pfnQueryContextMemory, 5, ze_context_handle_t, MemoryQuery, ze_graph_memory_query_t*) \
  X(pfnDeviceGetGraphProperties2, 6, ze_device_handle_t, ze_device_graph_properties_2_t*) \
  X(pfnGetNativeBinary2, 7, ze_graph_handle_t, size_t*, const uint8_t**) \
  X(pfnGetProperties2, 8, ze_graph_handle_t, ze_graph_properties_2_t*) \
  X(pfnGraphInitialize, 8, ze_graph_handle_t) \
  X(pfnCompilerGetSupportedOptions, 11, ze_device_handle_t, OptionKind, size_t*, char*) \
  X(pfnCompilerIsOptionSupported, 11, ze_device_handle_t, OptionKind, const char*, const char*) \
  X(pfnCreate3, 12, ze_context_handle_t, ze_device_handle_t, const ze_graph_desc_2_t*, ze_graph_handle_t*, \
    ze_graph_build_log_handle_t*) \
  X(pfnGetProperties3, 12, ze_graph_handle_t, ze_graph_properties_3_t*) \
  X(pfnBuildLogGetString2, 12, ze_graph_build_log_handle_t, uint32_t*, char*) \
  X(pfnBuildLogDestroy, 12, ze_graph_build_log_handle_t) \
  X(pfnSetArgumentValue2, 15, ze_graph_handle_t, uint32_t, const void*) \
  X(pfnEvict, 16, ze_graph_handle_t)
// clang-format on

#define ZESIM_DECLARE_SLOT(member, since, ...) ze_result_t (*member)(__VA_ARGS__);

// A driver's table ends with the last slot of the version that it reports.
struct ze_graph_dditable_ext_t {
  ZESIM_GRAPH_SLOTS(ZESIM_DECLARE_SLOT)
};
static_assert(offsetof(ze_graph_dditable_ext_t, pfnSetArgumentValue2) == 232);
static_assert(sizeof(ze_graph_dditable_ext_t) == 248);

}  // namespace zesim::abi
