#pragma once

#include <span>
#include <string_view>

namespace zesim::sim::jit {

// One of OpenCL's maths functions, computed in f64 for every type. Integers arrive and leave as f64 too.
// A function that also stores through a pointer has a second row, whose name ends in ".stored".
struct HostFunction {
  std::string_view name;
  double (*compute)(double, double);
};
std::span<const HostFunction> hostFunctions();

}  // namespace zesim::sim::jit
