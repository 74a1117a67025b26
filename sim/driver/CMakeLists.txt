# Apart, since the tools check --fault too.
add_library(zesim_faults STATIC calls/faults.cpp)
target_link_libraries(zesim_faults PUBLIC zesim_core zesim_abi)

add_library(zesim_driver STATIC
  calls/entry.cpp calls/entry_table.cpp calls/handles.cpp calls/process.cpp calls/role.cpp
  entries/context_entries.cpp entries/driver_entries.cpp entries/event_entries.cpp entries/list_entries.cpp
  entries/queue_entries.cpp
  objects/chain.cpp objects/context.cpp objects/driver.cpp objects/ipc_handle.cpp objects/list.cpp
  objects/own_memory.cpp objects/queue.cpp objects/shared_buffers.cpp objects/shared_events.cpp objects/simulator.cpp
  objects/transfers.cpp)
target_link_libraries(zesim_driver PUBLIC zesim_faults zesim_process PRIVATE ${CMAKE_DL_LIBS})
