// What only zesim's drivers have. zeDriverGetExtensionFunctionAddress finds the functions by name.
#pragma once

#include "zesim/abi/core.h"

namespace zesim::abi {

// What the driver simulates, such as "Lunar Lake, driver 1.32.1". The text lives as long as the process.
using zesimGetDescription_t = ze_result_t(const char** text);
inline constexpr const char* kGetDescription = "zesimGetDescription";

// Declares the rows behind a kernel's pointer argument, which has to be set first and drops them when it is
// set again. The first row starts at the pointer. With 0 `rows`, they go on to the end of the allocation.
using zesimKernelSetArgumentView_t = ze_result_t(ze_kernel_handle_t kernel, uint32_t argument,
                                                 uint64_t rowBytes, uint64_t pitchBytes, uint64_t rows);
inline constexpr const char* kSetArgumentView = "zesimKernelSetArgumentView";

inline constexpr const char* kNpuDriver = "libze_zesim_npu.so.1";
inline constexpr const char* kGpuDriver = "libze_zesim_gpu.so.1";
// While ZE_ENABLE_ALT_DRIVERS names zesim's drivers as the front of real ones, this has its former entries.
inline constexpr const char* kRealDriversVariable = "ZESIM_REAL_DRIVERS";

// A handle's top bits say which driver made it. They put it outside the address space, so that no real
// pointer is ever taken for one.
inline constexpr unsigned kHandleTagShift = 48;
inline constexpr uint64_t kNpuHandleTag = 0x5a45;
inline constexpr uint64_t kGpuHandleTag = 0x5a47;

}  // namespace zesim::abi
