add_library(zesim_scenario STATIC
  c4_mix.cpp c4_reference.cpp field.cpp layers.cpp network.cpp npy.cpp play.cpp reference.cpp scenario.cpp sweep.cpp tensor.cpp)
target_link_libraries(zesim_scenario PUBLIC zesim_runtime zesim_faults tomlplusplus::tomlplusplus)
