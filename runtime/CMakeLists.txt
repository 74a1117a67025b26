# Shared, so that it can find the drivers beside itself wherever it is installed.
add_library(zesim_runtime SHARED
  arguments.cpp c4_compressor.cpp c4_graph.cpp context.cpp device.cpp discovery.cpp error.cpp files.cpp graph.cpp graph_list.cpp job.cpp
  kernel.cpp level_zero.cpp model.cpp model_builder.cpp target.cpp type.cpp view.cpp)
add_library(zesim::runtime ALIAS zesim_runtime)
set_target_properties(zesim_runtime PROPERTIES EXPORT_NAME runtime SOVERSION 1 CXX_VISIBILITY_PRESET default)
target_compile_features(zesim_runtime PUBLIC cxx_std_20)
target_compile_options(zesim_runtime PRIVATE -fno-semantic-interposition)
# The project's root is not on the include path, so nothing here can reach sim/.
target_link_libraries(zesim_runtime PUBLIC zesim_abi
                      PRIVATE fmt::fmt pugixml::pugixml Threads::Threads ${CMAKE_DL_LIBS})

foreach(type f32 f16 bf16)
  string(TOUPPER ${type} macro)
  zesim_kernel(zesim_runtime c4-${type} kernels/c4.cl -DC4_${macro})
endforeach()
