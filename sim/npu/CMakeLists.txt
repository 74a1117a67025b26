# Apart, for the fuzzer.
add_library(zesim_native_binary STATIC native_binary.cpp)
target_include_directories(zesim_native_binary SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(zesim_native_binary PUBLIC zesim_graph_ir)

add_library(ze_zesim_npu SHARED
  argument_properties.cpp binding.cpp compiled_graph.cpp device_entries.cpp graph_cache.cpp
  dump.cpp exports.cpp
  extensions.cpp graph.cpp graph_command.cpp graph_entries.cpp graph_simulator.cpp memory_entries.cpp mutable_list_entries.cpp profiling.cpp
  query_entries.cpp transfer_entries.cpp validation.cpp)
target_link_libraries(ze_zesim_npu PRIVATE zesim_driver zesim_graph_exec zesim_native_binary)
zesim_guest_library(ze_zesim_npu ${PROJECT_SOURCE_DIR}/sim/driver/exports.map)
