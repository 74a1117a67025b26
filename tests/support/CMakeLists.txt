add_library(zesim_test_support STATIC ir.cpp)
target_link_libraries(zesim_test_support PUBLIC zesim_core zesim_runtime GTest::gmock rapidcheck
                      PRIVATE pugixml::pugixml)
# For every suite too: optimising GoogleTest's macros takes far longer than running them.
target_compile_options(zesim_test_support PUBLIC -O0)
