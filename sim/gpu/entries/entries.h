#pragma once

#include "sim/driver/calls/entry_table.h"

// Each *_entries.cpp file fills its part of the GPU driver's table.
namespace zesim::sim {

void bindDeviceEntries(EntryTable& table);
void bindMemoryEntries(EntryTable& table);
void bindTransferEntries(EntryTable& table);
void bindModuleEntries(EntryTable& table);
void bindKernelEntries(EntryTable& table);
void bindLaunchEntries(EntryTable& table);
void bindGpuQueueEntries(EntryTable& table);
void bindVirtualMemoryEntries(EntryTable& table);
void bindIpcEntries(EntryTable& table);

// Gives every slot that is still null a function that says it is not simulated.
void bindMissingEntries(EntryTable& table);
// The same for the slots that an EntryTable lacks, of which some are Sysman's.
void fillOtherGpuTable(std::string_view getter, ze_api_version_t version, void** slots);
// These give null for any other function.
void* findDefaultEntry(std::string_view name);
void* findSysmanEntry(std::string_view name);

// All but what is chained.
void describeGpu(ze_device_properties_t& out);

// The extension function of abi/zesim.h.
void* setArgumentViewEntry();

}  // namespace zesim::sim
