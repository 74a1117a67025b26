set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# An ordinary Level Zero program: it links the system's loader, and nothing of zesim's.
find_library(LEVEL_ZERO_LOADER ze_loader REQUIRED)
add_executable(stride_mistake stride_mistake.cpp)
target_link_libraries(stride_mistake PRIVATE zesim_abi ${LEVEL_ZERO_LOADER})

add_executable(column_slice column_slice.cpp)
target_link_libraries(column_slice PRIVATE zesim::runtime)

add_executable(forgotten_stride forgotten_stride.cpp)
target_link_libraries(forgotten_stride PRIVATE zesim::runtime)
zesim_kernel(forgotten_stride forgotten_stride forgotten_stride.cl FOLDER ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(forgotten_stride PRIVATE KERNEL_FILE="${CMAKE_CURRENT_BINARY_DIR}/forgotten_stride.spv")

add_executable(missing_barrier missing_barrier.cpp)
target_link_libraries(missing_barrier PRIVATE zesim_abi ${LEVEL_ZERO_LOADER})
zesim_kernel(missing_barrier missing_barrier missing_barrier.cl FOLDER ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(missing_barrier PRIVATE KERNEL_FILE="${CMAKE_CURRENT_BINARY_DIR}/missing_barrier.spv")
