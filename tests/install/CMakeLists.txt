# A user's project. With ZESIM_SOURCE it builds zesim itself, and otherwise finds an installed one.
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES CXX)

if(ZESIM_SOURCE)
  include(FetchContent)
  FetchContent_Declare(zesim SOURCE_DIR ${ZESIM_SOURCE})
  FetchContent_MakeAvailable(zesim)
else()
  find_package(zesim 0.1 REQUIRED)
endif()

add_executable(column_slice ../../examples/column_slice.cpp)
target_link_libraries(column_slice PRIVATE zesim::runtime)

file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/declares.cpp "#include <zesim/declare.h>\nint main() { zesim_forget_view(0); }\n")
add_executable(declares ${CMAKE_CURRENT_BINARY_DIR}/declares.cpp)
target_link_libraries(declares PRIVATE zesim::abi)

enable_testing()
zesim_add_test(NAME strided OPTIONS --require strides COMMAND column_slice)
zesim_add_test(NAME staged OPTIONS --device meteor-lake --require strides COMMAND column_slice)
set_tests_properties(staged PROPERTIES PASS_REGULAR_EXPRESSION requirement-unmet)
