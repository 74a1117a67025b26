#pragma once

#include "sim/jit/compiler/item/work_item.h"

namespace zesim::sim::jit {

// What a kernel computes beside a value.
struct Unwritten {
  Value* bits;        // integers in the value's shape. One that is set came from memory that nothing wrote
  Value* provenance;  // an i32, which is 0 if none is
};

// Follows unwritten bits from operands to results. It emits at the builder's place.
class UnwrittenValues {
 public:
  explicit UnwrittenValues(WorkItem& item) : item_(item), ir_(item.ir) {}

  [[nodiscard]] llvm::Type* bitsTypeOf(llvm::Type* type) const;
  [[nodiscard]] llvm::Constant* allUnwritten(llvm::Type* type) const;
  // A value that nobody has set is all written.
  [[nodiscard]] Unwritten of(Value* value) const;
  void set(Value* value, Unwritten unwritten) { known_[value] = unwritten; }
  // For an instruction that is no phi, and touches no memory.
  Unwritten derive(llvm::Instruction& instruction);
  // Drops the provenance if no bit is set.
  Unwritten settled(Value* bits, Value* provenance, bool isComputed);

 private:
  Value* any(Value* bits);
  Value* asBits(Value* value);
  Value* largestProvenance(llvm::Instruction& instruction);
  Value* moved(llvm::Instruction& instruction);
  Value* bitwise(llvm::Instruction& instruction);
  Value* compared(llvm::ICmpInst& comparison);
  Value* spread(llvm::Instruction& instruction);
  Unwritten selected(llvm::SelectInst& choice);

  WorkItem& item_;
  llvm::IRBuilder<>& ir_;
  llvm::DenseMap<Value*, Unwritten> known_;
};

}  // namespace zesim::sim::jit
