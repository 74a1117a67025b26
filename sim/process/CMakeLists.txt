add_library(zesim_process STATIC address_space.cpp handle_table.cpp process.cpp)
target_link_libraries(zesim_process PUBLIC zesim_checks)
