add_executable(unit_tests
  build_flags_test.cpp copy_test.cpp disk_cache_test.cpp distribution_test.cpp docs_test.cpp
  hazard_property_test.cpp journal_test.cpp layers_test.cpp overlap_test.cpp plan_test.cpp planning.cpp products_test.cpp
  published_data_test.cpp tiling_test.cpp vector_loops_test.cpp)
# It names the modes of an access, and other files here those of a distribution.
set_source_files_properties(hazard_property_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(unit_tests PRIVATE zesim_test_support zesim_graph_exec zesim_graph_judge zesim_process hwy::hwy GTest::gmock_main)
target_compile_definitions(unit_tests PRIVATE ZESIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
set_target_properties(unit_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_test(NAME Unit COMMAND unit_tests --gtest_brief=1 --gtest_filter=-Published*)
set_tests_properties(Unit PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)

# These check data from outside the project, if a variable names its file when they run.
foreach(data TilingVectors DepthToSpaceTable)
  add_test(NAME ${data} COMMAND unit_tests --gtest_filter=Published.${data})
  set_tests_properties(${data} PROPERTIES SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]")
endforeach()
