add_executable(zesim
  host/child.cpp host/descendants.cpp host/environment.cpp host/helper.cpp host/installation.cpp
  output/annotations.cpp output/claim_file.cpp output/outcome.cpp output/report.cpp output/terminal.cpp
  run/recording.cpp run/requirements.cpp run/run.cpp
  suites/conform.cpp suites/conformance_record.cpp suites/scenarios.cpp
  model/model_input.cpp
  check/check.cpp check/machines.cpp check/reduce.cpp check/survey.cpp check/survey_json.cpp check/survey_text.cpp
  compiler/compilers.cpp
  explain/drawings.cpp explain/explain.cpp explain/plan_html.cpp explain/plan_json.cpp explain/plan_summary.cpp
  explain/plan_text.cpp
  info/doctor.cpp info/listings.cpp
  completion.cpp main.cpp options.cpp)
add_executable(zesim::zesim ALIAS zesim)
target_compile_definitions(zesim PRIVATE ZESIM_VERSION="${PROJECT_VERSION}")
target_link_libraries(zesim PRIVATE zesim_scenario zesim_faults zesim_graph_judge zesim_graph_numerics CLI11::CLI11 nlohmann_json::nlohmann_json
                      pugixml::pugixml ${CMAKE_DL_LIBS})
add_dependencies(zesim ze_zesim_npu zesim_loader)
if(TARGET ze_zesim_gpu)
  add_dependencies(zesim ze_zesim_gpu)
endif()
# CLI11 is slow to optimise, and runs once.
set_source_files_properties(completion.cpp options.cpp PROPERTIES COMPILE_OPTIONS -O0)
foreach(helper convert_model.py install_compiler.py)
  configure_file(../helpers/${helper} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/zesim/${helper} COPYONLY)
endforeach()
