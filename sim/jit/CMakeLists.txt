add_library(zesim_jit_common STATIC common/description.cpp common/host_math.cpp common/words.cpp)
target_include_directories(zesim_jit_common SYSTEM PUBLIC ${SPIRV_INCLUDE_DIR})
target_link_libraries(zesim_jit_common PUBLIC zesim_core PRIVATE nlohmann_json::nlohmann_json)

include(reader/Grammar.cmake)
zesim_write_spirv_names(${CMAKE_CURRENT_BINARY_DIR})
add_library(zesim_spirv_reader STATIC
  reader/accesses.cpp reader/arithmetic.cpp reader/body.cpp reader/calls.cpp reader/casts.cpp reader/composites.cpp
  reader/globals.cpp reader/module_scope.cpp reader/opcodes.cpp reader/operations.cpp reader/reader.cpp
  reader/source_lines.cpp reader/types.cpp)
target_include_directories(zesim_spirv_reader SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(zesim_spirv_reader PUBLIC zesim_jit_common zesim_llvm)
# Each file would spend most of its time in LLVM's headers.
option(ZESIM_JOIN_LLVM_SOURCES "Compile each target that uses LLVM as one file" ON)
set_target_properties(zesim_spirv_reader PROPERTIES UNITY_BUILD ${ZESIM_JOIN_LLVM_SOURCES})

add_executable(kernel_compiler
  compiler/kernel_step.cpp compiler/main.cpp compiler/module_step.cpp compiler/outline.cpp compiler/processor.cpp
  compiler/built_ins/block_functions.cpp compiler/built_ins/built_in.cpp compiler/built_ins/conversions.cpp
  compiler/built_ins/float_functions.cpp compiler/built_ins/group_functions.cpp
  compiler/built_ins/integer_functions.cpp compiler/built_ins/matrix_functions.cpp
  compiler/built_ins/memory_functions.cpp
  compiler/checks/checks.cpp compiler/checks/origins.cpp compiler/checks/reads_ahead.cpp compiler/checks/touches.cpp
  compiler/checks/unwritten_values.cpp compiler/checks/unwritten_variables.cpp compiler/checks/watches.cpp
  compiler/item/defuse.cpp compiler/item/entry.cpp compiler/item/ir_helpers.cpp compiler/item/item_function.cpp
  compiler/item/latitude.cpp compiler/item/lock_step.cpp compiler/item/loops.cpp compiler/item/suspension.cpp
  compiler/item/variables.cpp compiler/item/work_item.cpp)
target_link_libraries(kernel_compiler PRIVATE zesim_spirv_reader)
# LLVM's own code does the work, and its headers are slow to optimise.
target_compile_options(kernel_compiler PRIVATE -O0)
set_target_properties(kernel_compiler PROPERTIES OUTPUT_NAME kernel-compiler UNITY_BUILD ${ZESIM_JOIN_LLVM_SOURCES}
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/zesim)

add_library(zesim_jit STATIC
  load/build.cpp load/loaded_image.cpp load/spirv.cpp
  run/block_rules.cpp run/collectives.cpp run/footprint.cpp run/group.cpp run/judge.cpp run/launch.cpp run/printing.cpp
  run/program.cpp run/progress.cpp run/violations.cpp
  run/watch/handovers.cpp run/watch/item_order.cpp run/watch/races.cpp run/watch/seen_access.cpp
  run/watch/unwritten_memory.cpp run/watch/watcher.cpp)
target_link_libraries(zesim_jit PUBLIC zesim_jit_common PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(zesim_jit kernel_compiler)
