#pragma once

#include <functional>
#include <optional>

#include "sim/core/settings/row_view.h"
#include "sim/jit/program.h"

namespace zesim::sim::jit {

struct Argument {
  std::vector<std::byte> value;  // of a value, or a global pointer
  uint64_t localBytes = 0;
  // Of a global pointer: the allocation that it points into, which is empty if there is none.
  Extent allocation;
  std::optional<RowView> view;

  [[nodiscard]] uint64_t address() const;
};

// For pointers whose origin is lost. Empty if no allocation holds the address.
using FindAllocation = std::function<Extent(uint64_t address)>;

struct Launch {
  std::shared_ptr<const Program> program;
  size_t kernel;
  Triple groups;
  Triple groupSize;
  Triple globalOffset;
  std::vector<Argument> arguments;
  uint64_t mostRounds;

  [[nodiscard]] const KernelDescription& description() const { return program->module().kernels[kernel]; }
  // With those of the arguments.
  [[nodiscard]] uint64_t localBytes() const;
  [[nodiscard]] uint64_t itemsPerGroup() const { return groupSize[0] * groupSize[1] * groupSize[2]; }

  // Runs the groups on several threads, and reports what they did wrong.
  void run(const FindAllocation& findAllocation) const;
};

// The index along each axis, of which the first changes fastest.
inline Triple unflatten(uint64_t position, const Triple& sizes) {
  return {position % sizes[0], position / sizes[0] % sizes[1], position / sizes[0] / sizes[1]};
}

}  // namespace zesim::sim::jit
