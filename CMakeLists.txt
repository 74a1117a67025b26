cmake_minimum_required(VERSION 3.25)
project(zesim VERSION 0.1.0 LANGUAGES CXX)

option(ZESIM_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
set(ZESIM_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(include)
add_subdirectory(sim/core)
add_subdirectory(sim/graph)
add_subdirectory(sim/driver)
add_subdirectory(sim/npu)
add_subdirectory(sim/loader)
add_subdirectory(tools/cli)
add_subdirectory(examples)

if(ZESIM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
