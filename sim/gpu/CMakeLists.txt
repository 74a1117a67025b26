# Apart, since the tests make a stand-in for a real driver of them.
add_library(zesim_gpu_objects OBJECT
  exports.cpp
  entries/default_entries.cpp entries/device_entries.cpp entries/ipc_entries.cpp entries/kernel_entries.cpp
  entries/launch_entries.cpp entries/memory_entries.cpp entries/missing_entries.cpp entries/module_entries.cpp
  entries/queue_entries.cpp entries/sysman_entries.cpp entries/transfer_entries.cpp entries/virtual_memory_entries.cpp
  forward/kernel_hooks.cpp forward/real_kernel.cpp forward/rehearsal.cpp forward/shadow.cpp forward/shadow_memory.cpp
  kernels/kernel.cpp kernels/kernel_simulator.cpp kernels/module.cpp kernels/module_input.cpp kernels/native_binary.cpp
  kernels/native_probe.cpp kernels/product.cpp
  memory/any_side.cpp memory/declared_views.cpp memory/device_memory.cpp memory/memory_finder.cpp
  memory/region_copy.cpp memory/virtual_memory.cpp)
target_link_libraries(zesim_gpu_objects PUBLIC zesim_forward zesim_jit)

add_library(ze_zesim_gpu SHARED)
target_link_libraries(ze_zesim_gpu PRIVATE zesim_gpu_objects)
zesim_guest_library(ze_zesim_gpu ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
