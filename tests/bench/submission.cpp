// Prints the microseconds for one job of a one-op graph with three arguments, on the current target.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "zesim/runtime.h"

int main() try {
  using namespace zesim;
  const Device npu = Device::open(Kind::Npu);
  const Shape shape = {1, 64};
  ModelBuilder ir;
  ir.output("y", ir.layer("sum", "Add", {ir.input("a", f16, shape), ir.input("b", f16, shape)}, shape));
  const Graph graph = npu.compile(ir.build());
  const auto fresh = [&] { return npu.allocate(f16, shape).view(); };
  // In turns, so that each job binds all three anew.
  const std::array<std::array<View, 3>, 2> sets = {
      {{fresh(), fresh(), fresh()}, {fresh(), fresh(), fresh()}}};
  constexpr int kJobs = 1000;
  std::array<double, 21> times{};
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < kJobs; ++i) {
      const auto& [a, b, y] = sets[i % 2];
      graph.submit({{"a", a}, {"b", b}, {"y", y}}).wait();
    }
    time =
        std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / kJobs;
  }
  std::ranges::sort(times);
  fmt::print("[{}]\n", times[times.size() / 2]);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
