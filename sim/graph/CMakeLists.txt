add_library(zesim_graph_ir STATIC
  ir/attributes.cpp ir/body.cpp ir/build_flags.cpp ir/container.cpp ir/device_ops.cpp ir/excerpt.cpp ir/model.cpp
  ir/weights_in_place.cpp ir/xml_reader.cpp)
target_link_libraries(zesim_graph_ir PUBLIC zesim_core PRIVATE pugixml::pugixml)

add_library(zesim_graph_compute STATIC
  compute/convolve.cpp compute/copy.cpp compute/depthwise_loops.cpp compute/half.cpp compute/matrix.cpp compute/nibbles.cpp
  compute/product_loops.cpp compute/row_products.cpp compute/rows.cpp compute/vector_loops.cpp)
target_link_libraries(zesim_graph_compute PUBLIC zesim_core PRIVATE hwy::hwy)

add_library(zesim_graph_ops STATIC
  ops/attention.cpp ops/concat.cpp ops/convert.cpp ops/convolution.cpp ops/cum_sum.cpp ops/depth_to_space.cpp
  ops/elementwise.cpp ops/elementwise_table.cpp ops/gather.cpp ops/indexing.cpp ops/interpolate.cpp
  ops/matmul.cpp ops/non_max_suppression.cpp ops/non_zero.cpp ops/normalize.cpp
  ops/op.cpp ops/pool.cpp ops/range.cpp ops/reduce.cpp ops/registry.cpp
  ops/remap.cpp ops/reshape.cpp ops/site.cpp ops/slice.cpp ops/sliding_window.cpp ops/top_k.cpp
  ops/transpose.cpp ops/weighted_rows.cpp)
target_link_libraries(zesim_graph_ops PUBLIC zesim_graph_ir zesim_graph_compute PRIVATE hwy::hwy)

add_library(zesim_delegate_messages STATIC delegate/messages.cpp)
target_include_directories(zesim_delegate_messages PUBLIC ${PROJECT_SOURCE_DIR})

add_executable(delegate delegate/server/library.cpp delegate/server/main.cpp)
target_link_libraries(delegate PRIVATE zesim_core zesim_delegate_messages ${CMAKE_DL_LIBS})
set_target_properties(delegate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/zesim)

add_library(zesim_graph_delegate STATIC
  delegate/bundle.cpp delegate/connection.cpp delegate/on_cpu.cpp delegate/openvino.cpp)
target_link_libraries(zesim_graph_delegate PUBLIC zesim_graph_ops PRIVATE zesim_delegate_messages)
add_dependencies(zesim_graph_delegate delegate)

add_library(zesim_graph_plan STATIC
  plan/geometry/distribution.cpp plan/geometry/depth_to_space_search.cpp
  plan/data/arguments.cpp plan/data/constant.cpp plan/data/dataflow.cpp plan/data/options.cpp plan/data/plan.cpp
  plan/shapes/bounds.cpp plan/shapes/inference.cpp plan/shapes/lone_layer.cpp plan/shapes/stages.cpp
  plan/passes/control_flow.cpp plan/passes/delegation.cpp plan/passes/dequantize.cpp plan/passes/fold.cpp plan/passes/vast_weights.cpp
  plan/passes/fuse.cpp plan/passes/infinities.cpp plan/passes/place.cpp plan/passes/shared_heads.cpp plan/passes/spare.cpp
  plan/tiling/layer_form.cpp plan/tiling/refusal.cpp plan/tiling/splitter.cpp plan/tiling/strategy.cpp
  plan/tiling/tile.cpp
  plan/planner.cpp)
target_link_libraries(zesim_graph_plan PUBLIC zesim_graph_delegate)

add_library(zesim_graph_judge STATIC
  judge/data/judgement.cpp
  judge/intel/ask.cpp judge/intel/bridge.cpp judge/intel/console.cpp judge/intel/estimate.cpp
  judge/intel/installation.cpp judge/intel/verdict_cache.cpp
  judge/rules/apply.cpp judge/rules/bounded_rules.cpp judge/rules/layer_rules.cpp judge/rules/subject.cpp
  judge/rules/survivors.cpp judge/rules/type_rules.cpp
  judge/compilation.cpp)
target_link_libraries(zesim_graph_judge PUBLIC zesim_graph_plan PRIVATE nlohmann_json::nlohmann_json)

add_library(zesim_graph_exec STATIC
  exec/audit.cpp exec/bounded_program.cpp exec/finish.cpp exec/program.cpp exec/repeats.cpp exec/slack.cpp exec/tasks.cpp exec/workspace.cpp)
target_link_libraries(zesim_graph_exec PUBLIC zesim_graph_plan)

add_library(zesim_graph_numerics STATIC
  numerics/blame.cpp numerics/distance.cpp numerics/page.cpp numerics/record.cpp numerics/remedy.cpp numerics/study.cpp
  numerics/survey.cpp numerics/trials.cpp numerics/variant.cpp)
target_link_libraries(zesim_graph_numerics PUBLIC zesim_graph_exec PRIVATE zesim_markup nlohmann_json::nlohmann_json)

# Highway has each of these include itself, once per instruction set.
set_source_files_properties(compute/depthwise_loops.cpp compute/product_loops.cpp compute/vector_loops.cpp ops/elementwise_table.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
