// Strided binding beside memcpy and beside copy-then-run, and the runtime beside raw calls.
#include <fmt/format.h>

#include <cstring>

#include "tests/bench/must.h"
#include "tests/bench/pair.h"
#include "zesim/abi/graph.h"
#include "zesim/c4.h"
#include "zesim/level_zero.h"
#include "zesim/runtime.h"

namespace zesim::bench {
namespace {

constexpr int64_t kPitch = 2560;

Model relu(const Shape& shape) {
  ModelBuilder ir;
  ir.output("result", ir.layer("y", "ReLU", {ir.input("x", f16, shape)}, shape));
  return ir.build();
}

void stridedBesideStaged(benchmark::State& state, bool isC4) {
  const Device npu = Device::open(Kind::Npu);
  const View x = npu.allocate(f16, {state.range(0), kPitch}).view().slice(1, 0, 2048);
  const Model model = isC4 ? c4::prefillModel(state.range(0), 512) : relu(x.shape());
  const Graph strided = npu.compile(model, {.strided = {"x"}});
  const Graph staged = npu.compile(model);
  std::vector<Binding> bindings;
  for (const Argument& argument : strided.arguments())
    bindings.push_back({argument.name, argument.name == "x" ? x : npu.allocate(f16, argument.shape).view()});
  compare(
      state,
      fmt::format("{} on a slice of 4,096 rows, bound with strides|copy, then run",
                  isC4 ? "C4 graph" : "ReLU"),
      [&] { strided.submit(bindings).wait(); }, [&] { staged.submit(bindings).wait(); });
}
BENCHMARK_CAPTURE(stridedBesideStaged, relu, false)->Arg(4096)->UseRealTime()->MinTime(2);
BENCHMARK_CAPTURE(stridedBesideStaged, c4, true)->Arg(4096)->UseRealTime()->MinTime(2);

enum class Copy { Gather, Scatter, Transposed };

// A whole job, of a graph that hands its input on.
void copyBesideMemcpy(benchmark::State& state, Copy kind) {
  const Device npu = Device::open(Kind::Npu);
  const int64_t width = state.range(0);
  const Shape shape = {2048 * 2048 / width, width};
  const auto filled = [&](int64_t pitch) {
    const View all = npu.allocate(f16, {shape[0], pitch}).view();
    all.fill(1);
    return all.slice(1, 0, width);
  };
  const View x = kind == Copy::Transposed ? filled(width).transpose()
                                          : filled(kind == Copy::Gather ? width * 5 / 4 : width);
  const View y = filled(kind == Copy::Scatter ? width * 5 / 4 : width);
  const View from = filled(width);
  const View to = filled(width);
  ModelBuilder ir;
  ir.output("y", ir.input("x", f16, shape));
  const Graph graph = npu.compile(ir.build(), {.strided = {"x", "y"}});
  const std::vector<Binding> bindings = {{graph.arguments()[0].name, x}, {graph.arguments()[1].name, y}};
  const std::string work = kind == Copy::Transposed
                               ? "transposed view, 2048x2048 f16"
                               : fmt::format("strided {}, 8 MB in rows of {} bytes",
                                             kind == Copy::Gather ? "gather" : "scatter", 2 * width);
  compare(
      state, work + "|memcpy", [&] { graph.submit(bindings).wait(); },
      [&] { std::memcpy(to.data(), from.data(), 2 * from.elements()); });
  state.counters["goal"] = kind == Copy::Transposed ? 4 : 1.25;
}
BENCHMARK_CAPTURE(copyBesideMemcpy, gather, Copy::Gather)->Arg(128)->Arg(2048)->UseRealTime();
BENCHMARK_CAPTURE(copyBesideMemcpy, scatter, Copy::Scatter)->Arg(128)->Arg(2048)->UseRealTime();
BENCHMARK_CAPTURE(copyBesideMemcpy, transposed, Copy::Transposed)->Arg(2048)->UseRealTime();

// The fewest calls that run a graph on another window.
class RawJob {
 public:
  RawJob(const Device& npu, const std::string& binary, const View& x, const View& y) {
    const auto [driver, device, context] = npu.native();
    abi::ze_graph_dditable_ext_t* graphs = nullptr;
    abi::ze_graph_handle_t graph = nullptr;
    const abi::ze_graph_desc_2_t source{.format = abi::GraphFormat::Native,
                                        .inputSize = binary.size(),
                                        .pInput = reinterpret_cast<const uint8_t*>(binary.data())};
    const abi::ze_mutable_command_list_exp_desc_t mutability;
    const ze_command_list_desc_t list{ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC, &mutability};
    const ze_command_queue_desc_t queue{ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC};
    const ze_fence_desc_t fence{ZE_STRUCTURE_TYPE_FENCE_DESC};
    must(ze_.zeDriverGetExtensionFunctionAddress(driver, abi::kGraphExtension,
                                                 reinterpret_cast<void**>(&graphs)));
    must(graphs->pfnCreate2(context, device, &source, &graph));
    must(ze_.zeCommandListCreate(context, device, &list, &list_));
    must(ze_.zeCommandQueueCreate(context, device, &queue, &queue_));
    must(ze_.zeFenceCreate(queue_, &fence, &fence_));
    must(graphs->pfnSetArgumentValue(graph, 0, x.data()));
    must(graphs->pfnSetArgumentValue(graph, 1, y.data()));
    must(graphs->pfnAppendGraphExecute(list_, graph, nullptr, nullptr, 0, nullptr));
  }

  void run(const View& x) {
    const abi::ze_graph_argument_value_strides_t strides{.userStrides = {1, kPitch}};
    const abi::ze_mutable_graph_argument_exp_desc_t argument{.pNext = &strides, .pArgValue = x.data()};
    const abi::ze_mutable_commands_exp_desc_t update{.pNext = &argument};
    must(ze_.zeCommandListUpdateMutableCommandsExp(list_, &update));
    must(ze_.zeCommandListClose(list_));
    must(ze_.zeCommandQueueExecuteCommandLists(queue_, 1, &list_, fence_));
    must(ze_.zeFenceHostSynchronize(fence_, UINT64_MAX));
    must(ze_.zeFenceReset(fence_));
  }

 private:
  const LevelZero& ze_ = levelZero();
  ze_command_list_handle_t list_ = nullptr;
  ze_command_queue_handle_t queue_ = nullptr;
  ze_fence_handle_t fence_ = nullptr;
};

void runtimeBesideRaw(benchmark::State& state) {
  const Device npu = Device::open(Kind::Npu);
  const Shape shape = {state.range(0), state.range(1)};
  // Each side has its own memory, or one would warm the cache for the other.
  const auto twoWindows = [&] {
    const View frame = npu.allocate(f16, {shape[0], kPitch}).view();
    return std::array{frame.window({0, 0}, shape), frame.window({0, 512}, shape)};
  };
  const auto windows = twoWindows();
  const auto rawWindows = twoWindows();
  const View rawY = npu.allocate(f16, shape).view();
  const View y = npu.allocate(f16, shape).view();
  const Graph graph = npu.compile(relu(shape), {.strided = {"x"}});
  const std::string binary = graph.exportBinary();
  RawJob raw(npu, binary, rawWindows[0], rawY);
  size_t turn = 0;
  compare(
      state, fmt::format("ReLU on a moving {}x{} window, through the runtime|raw calls", shape[0], shape[1]),
      [&] {
        graph.submit({{"x", windows[++turn % 2]}, {"y", y}}).wait();
      },
      [&] { raw.run(rawWindows[turn % 2]); });
  state.counters["goal"] = 1.1;
}
BENCHMARK(runtimeBesideRaw)->Args({2, 8})->Args({16, 512})->Args({256, 2048})->UseRealTime()->MinTime(1);

}  // namespace
}  // namespace zesim::bench

BENCHMARK_MAIN();
