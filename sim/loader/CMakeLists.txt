# In a folder of its own, so that it is found only when `zesim run` puts that on the search path.
add_library(zesim_loader SHARED drivers.cpp loader.cpp)
set_target_properties(zesim_loader PROPERTIES OUTPUT_NAME ze_loader
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/zesim)
target_link_libraries(zesim_loader PRIVATE zesim_abi zesim_environment ${CMAKE_DL_LIBS})
zesim_guest_library(zesim_loader ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
