add_executable(zesim
  child.cpp conform.cpp conformance_record.cpp doctor.cpp environment.cpp explain.cpp installation.cpp
  listings.cpp main.cpp outcome.cpp plan_html.cpp plan_json.cpp plan_summary.cpp plan_text.cpp recording.cpp
  report.cpp run.cpp scenarios.cpp terminal.cpp)
add_executable(zesim::zesim ALIAS zesim)
target_compile_definitions(zesim PRIVATE ZESIM_VERSION="${PROJECT_VERSION}")
target_link_libraries(zesim PRIVATE zesim_scenario zesim_faults zesim_graph_plan CLI11::CLI11 nlohmann_json::nlohmann_json
                      pugixml::pugixml ${CMAKE_DL_LIBS})
add_dependencies(zesim ze_zesim_npu zesim_loader)
if(TARGET ze_zesim_gpu)
  add_dependencies(zesim ze_zesim_gpu)
endif()
