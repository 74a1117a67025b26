# Stand-ins for a real driver: a shell that hides what it is, around one of zesim's.
function(add_shell name inner)
  add_library(${name} MODULE foreign_driver.cpp)
  target_link_libraries(${name} PRIVATE zesim_abi ${CMAKE_DL_LIBS})
  target_compile_definitions(${name} PRIVATE ZESIM_INNER_DRIVER="$<TARGET_FILE:${inner}>")
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(${name} ${inner})
endfunction()

# This one reports to the `zesim run` around it, which so hears of whatever would have endangered a device.
add_shell(foreign_driver ze_zesim_npu)

# These keep their own state, and ignore zesim's variables.
add_library(own_variables OBJECT own_variables.cpp)
foreach(device npu gpu)
  if(NOT TARGET zesim_${device}_objects)
    continue()
  endif()
  add_library(inner_${device} SHARED)
  target_link_libraries(inner_${device} PRIVATE zesim_${device}_objects own_variables)
  target_link_options(inner_${device} PRIVATE LINKER:--wrap=getenv)
  zesim_guest_library(inner_${device} ${PROJECT_SOURCE_DIR}/sim/driver/exports.map)
  set_target_properties(inner_${device} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_shell(stand_in_${device} inner_${device})
  set_target_properties(stand_in_${device} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endforeach()
# A GPU driver looks for its kernel compiler beside itself.
file(CREATE_LINK ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/zesim ${CMAKE_CURRENT_BINARY_DIR}/zesim SYMBOLIC)
