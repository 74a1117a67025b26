#pragma once

#include <functional>
#include <optional>

#include "sim/core/settings/row_view.h"
#include "sim/core/system/call_stack.h"
#include "sim/core/tensor/written_bits.h"
#include "sim/jit/run/footprint.h"
#include "sim/jit/run/program.h"

namespace zesim::sim::jit {

struct Axis {
  uint64_t count;
  uint64_t stride;
};

struct Argument {
  std::vector<std::byte> value;  // of a value, or a global pointer
  uint64_t localBytes = 0;
  // Of a global pointer: the allocation that it points into, which is empty if there is none.
  Extent allocation;
  std::optional<RowView> view;
  int64_t viewOffset = 0;          // from the pointer to the view's lowest byte
  std::vector<Axis> planes;        // if the view has more axes than rows: those, from the inside out
  bool isViewedByAddress = false;  // then the view says nothing of other pointers
  uint64_t reach = UINT64_MAX;     // of offsets from the pointer

  [[nodiscard]] uint64_t address() const;
  [[nodiscard]] uint64_t viewStart() const { return address() + viewOffset; }
};

// What lies at an address.
struct Found {
  Extent allocation;                       // empty if there is none that the kernel may use
  uint64_t freedBytes = 0;                 // the size of the one that was there
  const MemoryHistory* history = nullptr;  // of that one
  WrittenBits* writtenBits = nullptr;
  bool isSeenByHost = false;
};
// For a pointer whose origin is lost, which `isIndirect`, or that came from an argument outside every
// allocation.
using FindAllocation = std::function<Found(uint64_t address, bool isIndirect)>;

// Memory whose copy lies `shift` bytes further on.
struct Window {
  Extent extent;
  uint64_t shift = 0;
};
// Gives one that holds the access. An empty one stops the launch.
using Redirect = std::function<Window(Extent access, bool writes)>;

// How a launch reaches global memory. Neither function may throw.
struct Memory {
  FindAllocation find;
  Footprint* footprint = nullptr;  // with one, the launch is slower
  Redirect redirect;               // only with a footprint
  std::string* printed = nullptr;  // gets what printf gives, in the order of the groups
};

class Violations;

// With those of the arguments.
uint64_t localBytesOf(const KernelOutline& kernel, const std::vector<Argument>& arguments);

struct Launch {
  std::shared_ptr<const Program> program;
  const LoadedKernel* kernel;  // of that program
  Triple groups;
  Triple groupSize;
  Triple globalOffset;
  std::vector<Argument> arguments;
  uint64_t mostRounds;
  bool isCooperative = false;  // all its groups are on the device at once, and may wait for each other

  [[nodiscard]] const KernelDescription& description() const { return kernel->description; }
  [[nodiscard]] uint64_t localBytes() const { return localBytesOf(description(), arguments); }
  [[nodiscard]] uint64_t groupCount() const { return groups[0] * groups[1] * groups[2]; }
  [[nodiscard]] uint64_t itemsPerGroup() const { return groupSize[0] * groupSize[1] * groupSize[2]; }
  [[nodiscard]] Triple globalId(const Triple& group, uint64_t item) const;

  // Runs the groups on several threads, and returns what they did wrong.
  [[nodiscard]] Violations run(const Memory& memory) const;
};

// The index along each axis, of which the first changes fastest.
inline Triple unflatten(uint64_t position, const Triple& sizes) {
  return {position % sizes[0], position / sizes[0] % sizes[1], position / sizes[0] / sizes[1]};
}

}  // namespace zesim::sim::jit
