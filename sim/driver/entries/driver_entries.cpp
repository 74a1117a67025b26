// The entry points that find a driver and its device, and those queries that both devices answer alike.
#include "sim/driver/calls/entry_table.h"
#include "sim/driver/calls/role.h"
#include "sim/driver/calls/strings.h"
#include "sim/driver/objects/driver.h"
#include "sim/driver/objects/queue.h"
#include "zesim/abi/zesim.h"

namespace zesim::sim {
namespace {

const Personality& personality() { return machine().personality; }

// A front that has found no real driver must not pass for one.
bool isPresent() { return personality().isPresent && !isForwarding(); }

namespace entry {

void zesimGetDescription(const char** text) {
  required(text, "the result") = personality().description.c_str();
}

// Flags that leave the device out are refused (rule D9). A loader asks every driver whatever the flags, so
// saying no is no finding.
ze_result_t zeInit(ze_init_flags_t flags) {
  if (flags != 0 && (flags & personality().initFlag) == 0) return ZE_RESULT_ERROR_UNINITIALIZED;
  return isPresent() ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_UNINITIALIZED;
}

// A loader may call this before any initialisation (rule K11).
void zeDriverGet(uint32_t* count, ze_driver_handle_t* drivers) { listOwnDriver(count, drivers, isPresent()); }

ze_result_t zeInitDrivers(uint32_t* count, ze_driver_handle_t* drivers,
                          abi::ze_init_driver_type_desc_t* descriptor) {
  // As the loader answers for a driver that lacks it (rule K10).
  if (!personality().hasInitDrivers) return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
  if (const ze_result_t result = entry::zeInit(required(descriptor, "the descriptor").flags);
      result != ZE_RESULT_SUCCESS)
    return result;
  entry::zeDriverGet(count, drivers);
  return ZE_RESULT_SUCCESS;
}

void zeDriverGetApiVersion(ze_driver_handle_t driver, ze_api_version_t* version) {
  lookup<Driver>(driver);
  required(version, "the version") = static_cast<ze_api_version_t>(personality().api.packed());
}

// The loader chains a struct of its own here, and fails if that is refused (rule K12).
void zeDriverGetProperties(ze_driver_handle_t driver, ze_driver_properties_t* properties) {
  describeDriver(driver, properties);
}

void zeDriverGetExtensionProperties(ze_driver_handle_t driver, uint32_t* count,
                                    ze_driver_extension_properties_t* out) {
  lookup<Driver>(driver);
  const std::vector<Extension>& extensions = personality().extensions;
  enumerate(count, out, extensions.size(), [&](ze_driver_extension_properties_t& item, size_t i) {
    writeName(item.name, extensions[i].name);
    item.version = extensions[i].version.packed();
  });
}

// Asking for a name is how programs probe, so an unknown one is no finding.
ze_result_t zeDriverGetExtensionFunctionAddress(ze_driver_handle_t driver, const char* name, void** out) {
  // A loader may ask for a function of its own before it has a driver handle (rule K11).
  if (driver == nullptr) return ZE_RESULT_ERROR_INVALID_NULL_HANDLE;
  lookup<Driver>(driver);
  requirePointer(name, "the name");
  requirePointer(out, "the result");
  void* table = std::string_view(name) == abi::kGetDescription
                    ? reinterpret_cast<void*>(ZESIM_GUARDED(zesimGetDescription))
                    : personality().findExtension(name);
  if (table == nullptr) return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  *out = table;
  return ZE_RESULT_SUCCESS;
}

void zeDeviceGet(ze_driver_handle_t driver, uint32_t* count, ze_device_handle_t* devices) {
  lookup<Driver>(driver);
  enumerate(count, devices, 1, [](ze_device_handle_t& device, size_t) { device = machine().device; });
}

void zeDeviceGetSubDevices(ze_device_handle_t device, uint32_t* count, ze_device_handle_t* /*devices*/) {
  lookup<Device>(device);
  required(count, "the count") = 0;
}

void zeDeviceGetImageProperties(ze_device_handle_t device, ze_device_image_properties_t* out) {
  deviceQuery(device, out);
}

void zeDevicePciGetPropertiesExt(ze_device_handle_t device, ze_pci_ext_properties_t* out) {
  deviceQuery(device, out).address = {.domain = 0,
                                      .bus = 0,
                                      .device = personality().initFlag == abi::kInitNpu ? 0x0bU : 0x02U,
                                      .function = 0};
}

void zeDeviceGetP2PProperties(ze_device_handle_t device, ze_device_handle_t peer,
                              ze_device_p2p_properties_t* out) {
  lookup<Device>(peer);
  deviceQuery(device, out);
}

void zeDeviceGetCommandQueueGroupProperties(ze_device_handle_t device, uint32_t* count,
                                            ze_command_queue_group_properties_t* groups) {
  lookup<Device>(device);
  if (groups == nullptr) required(count, "the count") = 0;
  const bool hasTwo = personality().hasCopyEngine;
  enumerate(count, groups, hasTwo ? 2 : 1, [&](ze_command_queue_group_properties_t& group, size_t ordinal) {
    cleared(group).flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
    if (ordinal != kCopyGroup) group.flags |= ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE;
    if (ordinal != kCopyGroup && hasTwo)
      group.flags |= ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS;
    group.maxMemoryFillPatternSize =
        ordinal == kCopyGroup ? kLongestCopyEngineFill : personality().longestFillPattern;
    group.numQueues = 1;
  });
}

void zeDeviceGetStatus(ze_device_handle_t device) { lookup<Device>(device); }

// The host's is the monotonic clock, in nanoseconds (rule T1).
void zeDeviceGetGlobalTimestamps(ze_device_handle_t device, uint64_t* host, uint64_t* ticks) {
  lookup<Device>(device);
  requirePointer(ticks, "the device timestamp");
  required(host, "the host timestamp") = hostNanoseconds();
  *ticks = deviceTicks(*host);
}

}  // namespace entry
}  // namespace

void bindSharedEntries(EntryTable& table) {
  ZESIM_BIND(table, zeInit);
  ZESIM_BIND(table, zeDriverGet);
  ZESIM_BIND(table, zeInitDrivers);
  ZESIM_BIND(table, zeDriverGetApiVersion);
  ZESIM_BIND(table, zeDriverGetProperties);
  ZESIM_BIND(table, zeDriverGetExtensionProperties);
  ZESIM_BIND(table, zeDriverGetExtensionFunctionAddress);
  ZESIM_BIND(table, zeDeviceGet);
  ZESIM_BIND(table, zeDeviceGetSubDevices);
  ZESIM_BIND(table, zeDeviceGetImageProperties);
  ZESIM_BIND(table, zeDevicePciGetPropertiesExt);
  ZESIM_BIND(table, zeDeviceGetP2PProperties);
  ZESIM_BIND(table, zeDeviceGetCommandQueueGroupProperties);
  ZESIM_BIND(table, zeDeviceGetStatus);
  ZESIM_BIND(table, zeDeviceGetGlobalTimestamps);
  bindContextEntries(table);
  bindQueueEntries(table);
  bindListEntries(table);
  bindEventEntries(table);
}

}  // namespace zesim::sim
