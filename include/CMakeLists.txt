add_library(zesim_abi INTERFACE)
target_include_directories(zesim_abi INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(zesim_abi SYSTEM INTERFACE ${LEVEL_ZERO_INCLUDE_DIR})
