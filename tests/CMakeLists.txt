find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

add_library(zesim_test_support STATIC support/ir.cpp)
target_link_libraries(zesim_test_support PUBLIC zesim_core GTest::gmock_main rapidcheck)

add_subdirectory(unit)
add_subdirectory(contract)
# A sanitizer's runtime would have to be loaded into Python first.
if(NOT ZESIM_SANITIZE)
  add_subdirectory(clients)
endif()
