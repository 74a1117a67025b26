# Gives zesim::runtime, the headers alone as zesim::abi, the command as zesim::zesim, and zesim_add_test().
include(${CMAKE_CURRENT_LIST_DIR}/zesimTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/AddTest.cmake)

# Only the runtime's headers need these.
find_path(LEVEL_ZERO_INCLUDE_DIR level_zero/ze_api.h)
if(LEVEL_ZERO_INCLUDE_DIR)
  target_include_directories(zesim::abi SYSTEM INTERFACE ${LEVEL_ZERO_INCLUDE_DIR})
elseif(NOT zesim_FIND_QUIETLY)
  message(STATUS "zesim::runtime needs Level Zero's headers, which are in Debian's libze-dev")
endif()
