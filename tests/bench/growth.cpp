// growth_bench WHAT COUNT: prints the milliseconds, and the MB at the peak, that so many of something add.
#include <fmt/format.h>

#include <chrono>
#include <fstream>

#include "tests/bench/must.h"
#include "zesim/level_zero.h"

namespace zesim::bench {
namespace {

double peakMegabytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) continue;
  double kilobytes = 0;
  status >> kilobytes;
  return kilobytes / 1024;
}

// Compiles and runs it.
void chain(const Device& npu, int64_t layers, int64_t elements) {
  const Shape shape = {elements / 1000, 1000};
  ModelBuilder ir;
  ModelBuilder::Port port = ir.input("x", f16, shape);
  for (int64_t i = 0; i < layers; ++i) port = ir.layer(fmt::format("n{}", i), "Negative", {port}, shape);
  ir.output("y", port);
  npu.compile(ir.build())
      .submit({{"x", npu.allocate(f16, shape).view()}, {"y", npu.allocate(f16, shape).view()}})
      .wait();
}

// Compiles and runs a Split into that many parts, a layer on each, and their Concat.
void branches(const Device& npu, int64_t count) {
  const Shape shape = {count, 8};
  ModelBuilder ir;
  const ModelBuilder::Port axis = ir.constant(i64, {}, std::vector<int64_t>{0});
  std::vector<ModelBuilder::Port> parts = ir.layerWith(
      "cut", "Split", {ir.input("x", f16, shape), axis},
      std::vector<ModelBuilder::Tensor>(count, {f16, {1, 8}}), {{"num_splits", std::to_string(count)}});
  for (int64_t i = 0; i < count; ++i)
    parts[i] = ir.layer(fmt::format("n{}", i), "Negative", {parts[i]}, {1, 8});
  ir.output("y", ir.layer("all", "Concat", parts, shape, {{"axis", "0"}}));
  npu.compile(ir.build())
      .submit({{"x", npu.allocate(f16, shape).view()}, {"y", npu.allocate(f16, shape).view()}})
      .wait();
}

// Runs a graph on each, while all are alive.
void allocations(const Device& npu, int64_t count) {
  ModelBuilder ir;
  ir.output("y", ir.layer("n", "Negative", {ir.input("x", f16, {16})}, {16}));
  const Graph graph = npu.compile(ir.build());
  std::vector<View> views;
  views.reserve(count);
  for (int64_t i = 0; i < count; ++i) views.push_back(npu.allocate(f16, {16}).view());
  for (const View& view : views) graph.submit({{"x", view}, {"y", view}}).wait();
}

// In one list.
void commands(const Device& npu, int64_t count) {
  const LevelZero& ze = levelZero();
  const auto [driver, device, context] = npu.native();
  const View memory = npu.allocate(f16, {64}).view();
  const ze_command_list_desc_t listDescription{ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC};
  const ze_command_queue_desc_t queueDescription{ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC};
  ze_command_list_handle_t list = nullptr;
  ze_command_queue_handle_t queue = nullptr;
  must(ze.zeCommandListCreate(context, device, &listDescription, &list));
  must(ze.zeCommandQueueCreate(context, device, &queueDescription, &queue));
  for (int64_t i = 0; i < count; ++i)
    must(ze.zeCommandListAppendMemoryCopy(list, memory.data(), memory.data() + 64, 64, nullptr, 0, nullptr));
  must(ze.zeCommandListClose(list));
  must(ze.zeCommandQueueExecuteCommandLists(queue, 1, &list, nullptr));
  must(ze.zeCommandQueueSynchronize(queue, UINT64_MAX));
  must(ze.zeCommandListDestroy(list));
  must(ze.zeCommandQueueDestroy(queue));
}

void measure(std::string_view what, int64_t count) {
  const Device npu = Device::open(Kind::Npu);
  chain(npu, 1, 64000);
  const double before = peakMegabytes();
  const auto start = std::chrono::steady_clock::now();
  if (what == "layers") chain(npu, count, 1000);
  if (what == "branches") branches(npu, count);
  if (what == "elements") chain(npu, 4, count);
  if (what == "allocations") allocations(npu, count);
  if (what == "commands") commands(npu, count);
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  fmt::print("[{}, {}]\n", time.count(), peakMegabytes() - before);
}

}  // namespace
}  // namespace zesim::bench

int main(int argc, char** argv) try {
  if (argc != 3) return 2;
  zesim::bench::measure(argv[1], std::stoll(argv[2]));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
