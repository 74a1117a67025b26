#include "sim/jit/reader/opcodes.h"

#include <fmt/format.h>

namespace zesim::sim::jit {

Opcode describeOpcode(uint32_t op) {
#define ZESIM_DESCRIBE(name, number, hasType, hasResult) \
  case number:                                           \
    return {#name, hasType, hasResult};
  switch (op) {
    ZESIM_NEWER_OPCODES(ZESIM_DESCRIBE)
    default:
      break;
  }
  switch (op) {
#include "spirv_opcodes.inc"
    default:
      return {};
  }
}

std::string titleOfOpcode(uint32_t op) {
  const std::string_view name = describeOpcode(op).name;
  return name.empty() ? fmt::format("the opcode {}", op) : fmt::format("Op{}", name);
}

std::string_view nameInOpenCl(uint32_t number) {
#define ZESIM_NAME(name, value) \
  case value:                   \
    return #name;
  switch (number) {
#include "spirv_opencl.inc"
    default:
      return {};
  }
}

}  // namespace zesim::sim::jit
