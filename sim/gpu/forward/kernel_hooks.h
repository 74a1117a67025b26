#pragma once

#include "sim/driver/calls/entry_table.h"

namespace zesim::sim {

void hookKernels(EntryTable& table);
// A shadow checks views, so it offers zesim's function for declaring them.
void* watchKernelExtension(ze_driver_handle_t driver, std::string_view name, void* real);

}  // namespace zesim::sim
