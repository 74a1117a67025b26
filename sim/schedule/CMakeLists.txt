add_library(zesim_schedule STATIC clock.cpp executor.cpp order.cpp scheduler.cpp)
target_link_libraries(zesim_schedule PUBLIC zesim_commands)
