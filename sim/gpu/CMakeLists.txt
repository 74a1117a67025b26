add_library(ze_zesim_gpu SHARED
  device_entries.cpp exports.cpp kernel.cpp kernel_entries.cpp kernel_simulator.cpp memory_entries.cpp module.cpp module_entries.cpp
  native_binary.cpp region_copy.cpp transfer_entries.cpp)
target_link_libraries(ze_zesim_gpu PRIVATE zesim_driver zesim_jit)
zesim_guest_library(ze_zesim_gpu ${PROJECT_SOURCE_DIR}/sim/driver/exports.map)
