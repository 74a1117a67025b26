# Apart, for the fuzzer.
add_library(zesim_native_binary STATIC graphs/native_binary.cpp)
target_include_directories(zesim_native_binary SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(zesim_native_binary PUBLIC zesim_graph_ir)

# Apart, since the tests make a stand-in for a real driver of them.
add_library(zesim_npu_objects OBJECT
  exports.cpp
  entries/argument_properties.cpp entries/compiler_entries.cpp entries/device_entries.cpp entries/extensions.cpp
  entries/graph_entries.cpp entries/memory_entries.cpp entries/monitoring_entries.cpp entries/mutable_list_entries.cpp
  entries/profiling_entries.cpp entries/query_entries.cpp entries/transfer_entries.cpp entries/validation.cpp
  forward/difference.cpp forward/graph_hooks.cpp forward/real_graph.cpp forward/shadow.cpp
  graphs/binding.cpp graphs/compiled_graph.cpp graphs/dump.cpp graphs/graph.cpp graphs/graph_cache.cpp
  graphs/graph_command.cpp graphs/graph_simulator.cpp graphs/precision_list.cpp graphs/profiling.cpp
  own_compiler/own_compiler.cpp)
target_link_libraries(zesim_npu_objects PUBLIC zesim_forward zesim_graph_numerics zesim_graph_judge zesim_native_binary)
# Header-only, so that a driver brings no further library into its host.
target_compile_definitions(zesim_npu_objects PRIVATE TOML_HEADER_ONLY=1)

add_library(ze_zesim_npu SHARED)
target_link_libraries(ze_zesim_npu PRIVATE zesim_npu_objects)
zesim_guest_library(ze_zesim_npu ${PROJECT_SOURCE_DIR}/sim/driver/exports.map)

# The driver writes a path over the soname of a copy.
add_library(blank_compiler MODULE own_compiler/blank_compiler.cpp)
string(REPEAT _ 4096 room)
target_compile_options(blank_compiler PRIVATE -fno-sanitize=all)
target_link_options(blank_compiler PRIVATE LINKER:-soname,${room})
set_target_properties(blank_compiler PROPERTIES PREFIX "" OUTPUT_NAME blank-compiler
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/zesim)
add_dependencies(ze_zesim_npu blank_compiler)
