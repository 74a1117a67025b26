add_library(zesim_abi INTERFACE)
set_target_properties(zesim_abi PROPERTIES EXPORT_NAME abi)
target_include_directories(zesim_abi INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:include>)
target_include_directories(zesim_abi SYSTEM INTERFACE $<BUILD_INTERFACE:${LEVEL_ZERO_INCLUDE_DIR}>)
