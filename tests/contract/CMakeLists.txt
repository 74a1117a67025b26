add_executable(contract_tests
  bad_input_test.cpp device_test.cpp graph_test.cpp guest_test.cpp memory_test.cpp mutation_test.cpp npu.cpp
  queue_test.cpp strides_test.cpp)
target_link_libraries(contract_tests PRIVATE zesim_test_support zesim_abi ${CMAKE_DL_LIBS})
target_compile_definitions(contract_tests PRIVATE ZESIM_SAMPLES="${PROJECT_SOURCE_DIR}/tests/samples")
set_target_properties(contract_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(contract_tests zesim)

# The tests make findings on purpose, and look at them one by one.
function(add_contract_test name loader)
  add_test(NAME Contract.${name} COMMAND ${ARGN} $<TARGET_FILE:zesim> run --loader ${loader} --fail-on never
           -- $<TARGET_FILE:contract_tests> --gtest_brief=1)
  set_tests_properties(Contract.${name} PROPERTIES ENVIRONMENT RC_PARAMS=seed=1 SKIP_RETURN_CODE 77)
endfunction()

set(with_real_loader ${PROJECT_SOURCE_DIR}/tests/support/with-real-loader)
add_contract_test(BundledLoader bundled)
add_contract_test(SystemLoader system)
add_contract_test(SystemLoaderWrappingHandles system env ZE_ENABLE_LOADER_INTERCEPT=1)
add_contract_test(CurrentLoader system ${with_real_loader})
add_contract_test(CurrentLoaderWrappingHandles system ${with_real_loader} env ZE_ENABLE_LOADER_INTERCEPT=1)
