// The steps from a translated module to an object, in their order.
#pragma once

#include "sim/jit/compiler/item/work_item.h"

namespace zesim::sim::jit {

// Gives defined behaviour to whatever would let the optimiser drop a check, or the CPU raise a signal.
// With `marksUnwritten`, what would start as zeros comes from unwrittenSource() instead.
void defuse(llvm::Function& function, bool marksUnwritten);
// A pointer to a variable's first content. Promotion turns a copy from it into loads, which still tell of it.
Value* unwrittenSource(llvm::IRBuilder<>& ir, llvm::StringRef variable);

// A function that reads the kernel's arguments and has all its calls inlined.
llvm::Function& makeItemFunction(llvm::Function& kernel, KernelDescription& description);
// Gives built-in and local variables their places, and all variables their origins.
void placeVariables(WorkItem& item);
void lowerBuiltIns(WorkItem& item);
// Needs stack slots promoted. Turns what is read from each unwrittenSource() into zeros that are marked
// kUnwritten.
void settleUnwritten(WorkItem& item);
// Makes the lanes of a sub-group meet between accesses, if the kernel may rely on that, and in each round of
// a loop in which some skip a collective. Needs stack slots promoted.
void keepLanesInStep(WorkItem& item);
// Says in the description why a device may rightly give other results.
void findLatitude(WorkItem& item);
// Needs stack slots promoted to registers first, so that pointers can be traced. Returns whether the kernel
// is too large to optimise, which takes a time that grows faster than its size. Each check is then a call.
bool insertChecks(WorkItem& item);
// Also needs them promoted. Makes loops that poll give way, and tells the rounds of others apart at barriers.
void markLoops(WorkItem& item);
// Also needs them promoted. Has a bad read for a loop's next round count only if its value is used.
void deferReadsAhead(WorkItem& item);
// Just before the checks. Has the host follow accesses, and computes the unwritten bits of values.
void insertWatches(WorkItem& item);
// Ends a work-item whose loops go on for too long.
void limitLoops(WorkItem& item);
// The kernel's symbol: the item as a coroutine if it has collectives, and else a loop over a group.
void makeEntry(WorkItem& item, bool isLarge);
// The two ways to let it suspend. Each also makes the ResumeFunction. LLVM's takes a time that grows with the
// cube of the number of collectives, and gives faster code.
void makeCoroutine(WorkItem& item);
void makeStateMachine(WorkItem& item);

}  // namespace zesim::sim::jit
