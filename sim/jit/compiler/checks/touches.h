#pragma once

#include "sim/jit/compiler/checks/origins.h"

namespace zesim::sim::jit {

// One pointer operand of an instruction.
struct Touch {
  unsigned operand;
  bool writes;
  llvm::Align alignment;
  llvm::Type* type;  // null for a copy or a fill
  Origin origin{};
};

// Those that have to be checked or watched. A copy's source comes first.
std::vector<Touch> touchesOf(const WorkItem& item, llvm::Instruction& instruction);
// Whether the host has to see them, and not only the bad ones.
bool isWatched(const WorkItem& item, llvm::Instruction& instruction);
// Whether it is known to be so before the kernel runs.
bool isPrivate(const llvm::Instruction& instruction, const Touch& touch);

}  // namespace zesim::sim::jit
