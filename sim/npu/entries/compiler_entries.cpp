// The calls that ask which options the compiler takes, and what a compiled graph needs of a device.
#include <fmt/ranges.h>

#include "sim/core/text/text.h"
#include "sim/driver/calls/strings.h"
#include "sim/driver/objects/chain.h"
#include "sim/driver/objects/driver.h"
#include "sim/npu/entries/entries.h"
#include "sim/npu/graphs/graph.h"

namespace zesim::sim {
namespace {

constexpr std::string_view kDriverOptions = "OPTIMIZED_DYNAMIC_STRIDES";

void checkOptionKind(abi::OptionKind kind) {
  refuseUnless(kind == abi::OptionKind::Compiler || kind == abi::OptionKind::Driver,
               ZE_RESULT_ERROR_INVALID_ENUMERATION, "There is no kind of option {}.",
               static_cast<uint32_t>(kind));
}

// Older drivers have no options of their own (rules G19 and W5).
void listOptions(abi::OptionKind kind, size_t* size, char* out) {
  if (kind == abi::OptionKind::Compiler)
    return writeText(fmt::format("{}", fmt::join(listedOptions(profile()), " ")), size, out);
  if (profile().has(Feature::KeptStrides)) return writeText(std::string(kDriverOptions), size, out);
  required(size, "the size") = 0;
}

// From pairs such as "npu=4000;t=6". 0 if it is not there.
int requirement(std::string_view requirements, std::string_view key) {
  return parseNumber<int>(valueAmongPairs(requirements, ';', key)).value_or(0);
}

namespace entry {

void pfnCompilerGetSupportedOptions(ze_device_handle_t device, abi::OptionKind kind, size_t* size,
                                    char* out) {
  lookupWrapped<Device>(device);
  checkOptionKind(kind);
  listOptions(kind, size, out);
}

// Asking is how programs probe, so an unknown option is no finding.
ze_result_t pfnCompilerIsOptionSupported(ze_device_handle_t device, abi::OptionKind kind, const char* key,
                                         const char* value) {
  lookupWrapped<Device>(device);
  checkOptionKind(kind);
  requirePointer(key, "the option");
  if (kind == abi::OptionKind::Driver && profile().has(Feature::KeptStrides)) {
    return kDriverOptions.find(key) != std::string_view::npos ? ZE_RESULT_SUCCESS
                                                              : ZE_RESULT_ERROR_INVALID_ENUMERATION;
  }
  return kind == abi::OptionKind::Compiler && supportsOption(profile(), key, value == nullptr ? "" : value)
             ? ZE_RESULT_SUCCESS
             : ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
}

// Rule W8. On releases that lack a core call, the answer is the loader's for an empty slot (rule K9).
ze_result_t zeDeviceGetCompilerInfo(ze_device_handle_t device, abi::CompilerInfo kind, const void* /*chain*/,
                                    size_t* size, void* out) {
  using enum abi::CompilerInfo;
  if (!profile().has(Feature::CompilerInfo)) return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
  lookup<Device>(device);
  refuseUnless(kind >= SpirvCapabilities && kind <= DriverOptions, ZE_RESULT_ERROR_INVALID_ENUMERATION,
               "There is no kind of information {}.", static_cast<uint32_t>(kind));
  refuseUnless(kind >= CompilerOptions, ZE_RESULT_ERROR_UNSUPPORTED_ENUMERATION, "The NPU takes no SPIR-V.");
  listOptions(kind == CompilerOptions ? abi::OptionKind::Compiler : abi::OptionKind::Driver, size,
              static_cast<char*>(out));
  return ZE_RESULT_SUCCESS;
}

// These three are rule W6.
ze_result_t zeDeviceGetRuntimeRequirements(ze_device_handle_t device, const void* descriptor, size_t* size,
                                           char* out) {
  if (!profile().has(Feature::RuntimeRequirements)) return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
  lookup<Device>(device);
  requirePointer(descriptor, "the descriptor");
  const auto* source = Link(descriptor).as<abi::ze_runtime_requirements_graph_desc_t>();
  if (source == nullptr) Link(descriptor).refuseAsUnknown();
  const auto graph = lookup<Graph>(static_cast<Graph::Handle>(source->requirementsSrc))->compiled();
  const Plan& plan = graph->plan();
  const Version& compiler = plan.profile.release->compiler;
  writeText(fmt::format("compiler={}.{};npu={};t={};elf={};mi={}", compiler.major, compiler.minor,
                        plan.profile.device->platform, plan.clusters,
                        toString(plan.profile.device->elfFormat), toString(plan.profile.firmwareApi())),
            size, out);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetRuntimeRequirementsKey(ze_device_handle_t device, const char** key) {
  if (!profile().has(Feature::RuntimeRequirements)) return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
  lookup<Device>(device);
  required(key, "the result") = "zesim.npu";
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceValidateRuntimeRequirements(ze_device_handle_t handle, const char* requirements,
                                                abi::ze_validate_runtime_requirements_output_t* out) {
  if (!profile().has(Feature::RuntimeRequirements)) return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
  lookup<Device>(handle);
  requirePointer(requirements, "the requirements");
  const DeviceProfile& device = *profile().device;
  const int tiles = requirement(requirements, "t");
  const bool isMet =
      requirement(requirements, "npu") == device.platform && tiles > 0 && tiles <= device.clusters;
  required(out, "the result").result = isMet ? abi::Requirements::Met : abi::Requirements::NotMet;
  return ZE_RESULT_SUCCESS;
}

}  // namespace entry
}  // namespace

void bindOptionEntries(abi::ze_graph_dditable_ext_t& table) {
  ZESIM_BIND(table, pfnCompilerGetSupportedOptions);
  ZESIM_BIND(table, pfnCompilerIsOptionSupported);
}

void bindCompilerEntries(EntryTable& table) {
  ZESIM_BIND(table, zeDeviceGetCompilerInfo);
  ZESIM_BIND(table, zeDeviceGetRuntimeRequirements);
  ZESIM_BIND(table, zeDeviceGetRuntimeRequirementsKey);
  ZESIM_BIND(table, zeDeviceValidateRuntimeRequirements);
}

}  // namespace zesim::sim
