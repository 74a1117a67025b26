add_library(zesim_core STATIC
  dims.cpp disk_cache.cpp element_type.cpp files.cpp findings.cpp hash.cpp journal.cpp openvino_files.cpp overlap.cpp
  pages.cpp parallel.cpp process_mutex.cpp
  profile.cpp row_view.cpp rules.cpp settings.cpp text.cpp trace.cpp view.cpp)
target_include_directories(zesim_core PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(zesim_core SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(zesim_core PUBLIC fmt::fmt Threads::Threads
                      PRIVATE nlohmann_json::nlohmann_json)
if(ZESIM_SANITIZE STREQUAL "thread")
  target_compile_definitions(zesim_core PRIVATE ZESIM_PLAIN_THREADS)
else()
  target_link_libraries(zesim_core PRIVATE TBB::tbb)
endif()
