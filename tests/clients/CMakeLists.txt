# Unmodified OpenVINO, from the virtual environment that ./dev sets up.
set(venv ${PROJECT_SOURCE_DIR}/build/venv)
set(pytest ${venv}/bin/python -m pytest -q)
set(zesim $<TARGET_FILE:zesim>)

function(add_client_test name)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "ZESIM_COMMAND=${zesim};PYTHONDONTWRITEBYTECODE=1")
endfunction()

# These run on the simulator themselves. Any warning fails them.
set(on_simulator ${zesim} run --no-delegate --require npu --fail-on warning --)
add_client_test(OpenVino.Ops ${on_simulator} ${pytest} test_ops.py)
add_client_test(OpenVino.Features ${on_simulator} ${pytest} test_features.py)

# These start zesim, and look at its report.
add_client_test(OpenVino.Networks ${pytest} test_networks.py)
add_client_test(OpenVino.Roi.BundledLoader ${pytest} test_roi.py -k bundled)
add_client_test(OpenVino.Roi.CurrentLoader ${PROJECT_SOURCE_DIR}/tests/support/with-real-loader ${pytest} test_roi.py -k system)
add_client_test(OpenVino.Tiling ${pytest} test_tiling.py)
add_client_test(OpenVino.Machines ${pytest} test_machines.py)
add_client_test(Explain ${pytest} test_explain.py)
add_client_test(Command ${pytest} test_command.py)
