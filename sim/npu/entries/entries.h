#pragma once

#include "sim/driver/calls/entry_table.h"
#include "zesim/abi/npu.h"

// Each *_entries.cpp file fills its part of the NPU driver's tables.
namespace zesim::sim {

void bindDeviceEntries(EntryTable& table);
void bindMemoryEntries(EntryTable& table);
void bindTransferEntries(EntryTable& table);
void bindMutableListEntries(EntryTable& table);
void bindCompilerEntries(EntryTable& table);
// For a getter of the Sysman or tools API.
void fillMonitoringTable(std::string_view getter, ze_api_version_t version, void** slots);

void bindGraphEntries(abi::ze_graph_dditable_ext_t& table);
void bindArgumentPropertyEntries(abi::ze_graph_dditable_ext_t& table);
void bindOptionEntries(abi::ze_graph_dditable_ext_t& table);
void bindQueryEntries(abi::ze_graph_dditable_ext_t& table);
void bindProfilingEntries(abi::ze_graph_profiling_dditable_ext_t& table);

// All but what is chained.
void describeNpu(ze_device_properties_t& properties);

}  // namespace zesim::sim
