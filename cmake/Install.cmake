# The layout is that of the build tree, and each part finds the others from its own place.
include(CMakePackageConfigHelpers)

set(shared_libraries ze_zesim_npu)
set(private_parts zesim_loader blank_compiler delegate)
if(TARGET ze_zesim_gpu)
  list(APPEND shared_libraries ze_zesim_gpu)
  list(APPEND private_parts kernel_compiler)
endif()
if(TARGET contract_suite)
  list(APPEND private_parts contract_suite)
  set_target_properties(contract_suite PROPERTIES INSTALL_RPATH $ORIGIN/..)
endif()
set_target_properties(zesim PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
# Linked as they are installed. CMake would otherwise reserve room in the search path with empty entries,
# which the dynamic linker takes for the current directory.
set_target_properties(zesim zesim_runtime ${shared_libraries} ${private_parts} PROPERTIES
                      BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS zesim zesim_runtime zesim_abi EXPORT zesimTargets
        RUNTIME DESTINATION bin LIBRARY DESTINATION lib NAMELINK_SKIP)
install(TARGETS ${shared_libraries} LIBRARY DESTINATION lib NAMELINK_SKIP)
install(TARGETS ${private_parts} RUNTIME DESTINATION lib/zesim LIBRARY DESTINATION lib/zesim NAMELINK_SKIP)
if(KERNEL_CLANG)
  install(DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/zesim DESTINATION lib FILES_MATCHING PATTERN *.spv)
endif()
if(TARGET compiler_bridge)
  install(FILES ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/zesim/compiler-bridge.exe DESTINATION lib/zesim)
endif()
install(FILES tools/helpers/convert_model.py tools/helpers/install_compiler.py DESTINATION lib/zesim)
install(DIRECTORY include/zesim DESTINATION include)
install(DIRECTORY scenarios DESTINATION share/zesim)
# So that `zesim path` finds them in a build too.
if(NOT PROJECT_BINARY_DIR STREQUAL PROJECT_SOURCE_DIR)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/zesim)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include/zesim ${PROJECT_BINARY_DIR}/include/zesim SYMBOLIC)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/scenarios ${PROJECT_BINARY_DIR}/share/zesim/scenarios SYMBOLIC)
endif()

write_basic_package_version_file(zesimConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT zesimTargets NAMESPACE zesim:: DESTINATION lib/cmake/zesim)
install(FILES cmake/zesimConfig.cmake cmake/AddTest.cmake ${PROJECT_BINARY_DIR}/zesimConfigVersion.cmake
        DESTINATION lib/cmake/zesim)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Level Zero drivers that simulate Intel's NPU and GPU")
set(CPACK_PACKAGE_DESCRIPTION "Programs run unmodified, get computed results, and are told what they broke.")
set(CPACK_PACKAGE_CONTACT "zesim developers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "binutils, libze-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "python3-pip, wine64")
include(CPack)
