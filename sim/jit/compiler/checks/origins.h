#pragma once

#include "sim/jit/compiler/item/work_item.h"

namespace zesim::sim::jit {

// Where a pointer came from, as values that the kernel computes beside it.
struct Origin {
  Value* id;  // i32
  Value* start;
  Value* span;
};

// Traces pointers back to arguments and variables, through offsets, casts, selects, phis and
// private arrays of pointers.
class Origins {
 public:
  // Gathers into one frame the private variables that a lost pointer could reach.
  explicit Origins(WorkItem& item);

  Origin of(Value* pointer);
  // Makes the stores that of() has relied on record their origins. Call it before any block is split.
  void shadowStores();
  // Removes the markers.
  void finish();

 private:
  void placePrivateVariables();
  Origin trace(Value* value);
  Origin recall(llvm::LoadInst& load);
  // Where the pointer at `place`, and the three parts of its origin, are recorded.
  std::array<Value*, 4> shadowOf(llvm::IRBuilder<>& ir, Value* place);
  Origin merge(llvm::PHINode& phi);
  // Whether the integer is an address with a known origin, plus offsets.
  static bool isAddress(Value* integer, int depth = 0);

  WorkItem& item_;
  Origin lost_{};
  llvm::DenseMap<llvm::AllocaInst*, std::array<Value*, 4>> shadows_;
  std::vector<llvm::StoreInst*> unshadowed_;
  llvm::DenseMap<Value*, Origin> known_;
};

}  // namespace zesim::sim::jit
