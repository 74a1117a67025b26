#include "sim/driver/objects/chain.h"
#include "sim/driver/objects/driver.h"
#include "sim/gpu/entries/entries.h"
#include "sim/gpu/memory/virtual_memory.h"

namespace zesim::sim {
namespace {

ze_memory_access_attribute_t checkedAttribute(ze_memory_access_attribute_t allows) {
  refuseUnless(allows <= ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY, ZE_RESULT_ERROR_INVALID_ENUMERATION,
               "There is no access attribute {}.", static_cast<uint32_t>(allows));
  return allows;
}

namespace entry {

void zeVirtualMemQueryPageSize(ze_context_handle_t context, ze_device_handle_t device, size_t size,
                               size_t* out) {
  lookup<Context>(context);
  lookup<Device>(device);
  required(out, "the result") = size >= kLargeGpuPage ? kLargeGpuPage : kSmallGpuPage;
}

void zeVirtualMemReserve(ze_context_handle_t context, const void* /*a wish*/, size_t size, void** out) {
  lookup<Context>(context);
  requirePointer(out, "the result");
  *out = virtualMemory().reserve(size);
}

void zeVirtualMemFree(ze_context_handle_t context, const void* start, size_t size) {
  virtualMemory().release(*lookup<Context>(context), start, size);
}

void zePhysicalMemCreate(ze_context_handle_t context, ze_device_handle_t device,
                         ze_physical_mem_desc_t* descriptor, ze_physical_mem_handle_t* out) {
  lookup<Context>(context);
  lookup<Device>(device);
  requirePointer(out, "the result");
  checkChain(required(descriptor, "the descriptor").pNext);
  // The one flag asks for the device's memory.
  checkFlags("physical memory", descriptor->flags, 0x1);
  *out = publish(std::make_shared<PhysicalMemory>(descriptor->size), nullptr);
}

void zePhysicalMemDestroy(ze_context_handle_t context, ze_physical_mem_handle_t physical) {
  lookup<Context>(context);
  destroy<PhysicalMemory>(physical);
}

void zeVirtualMemMap(ze_context_handle_t context, const void* start, size_t size,
                     ze_physical_mem_handle_t physical, size_t offset, ze_memory_access_attribute_t allows) {
  virtualMemory().map(*lookup<Context>(context), start, size, *lookup<PhysicalMemory>(physical), offset,
                      checkedAttribute(allows));
}

void zeVirtualMemUnmap(ze_context_handle_t context, const void* start, size_t size) {
  virtualMemory().unmap(*lookup<Context>(context), start, size);
}

void zeVirtualMemSetAccessAttribute(ze_context_handle_t context, const void* start, size_t size,
                                    ze_memory_access_attribute_t allows) {
  lookup<Context>(context);
  for (const auto& mapping : virtualMemory().mappingsIn(start, size))
    mapping->allows = checkedAttribute(allows);
}

void zeVirtualMemGetAccessAttribute(ze_context_handle_t context, const void* start, size_t size,
                                    ze_memory_access_attribute_t* allows, size_t* bytes) {
  const auto mapping = lookup<Context>(context)->find(start);
  refuseUnless(virtualMemory().isReserved(start), ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "The address is in no reserved range.");
  required(allows, "the attribute") = mapping ? mapping->allows.load() : ZE_MEMORY_ACCESS_ATTRIBUTE_NONE;
  required(bytes, "the size") = mapping ? mapping->bytesFrom(start) : size;
}

}  // namespace entry
}  // namespace

void bindVirtualMemoryEntries(EntryTable& table) {
  ZESIM_BIND(table, zeVirtualMemQueryPageSize);
  ZESIM_BIND(table, zeVirtualMemReserve);
  ZESIM_BIND(table, zeVirtualMemFree);
  ZESIM_BIND(table, zePhysicalMemCreate);
  ZESIM_BIND(table, zePhysicalMemDestroy);
  ZESIM_BIND(table, zeVirtualMemMap);
  ZESIM_BIND(table, zeVirtualMemUnmap);
  ZESIM_BIND(table, zeVirtualMemSetAccessAttribute);
  ZESIM_BIND(table, zeVirtualMemGetAccessAttribute);
}

}  // namespace zesim::sim
