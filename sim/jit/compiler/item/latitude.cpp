#include <set>

#include "sim/jit/compiler/item/passes.h"

namespace zesim::sim::jit {
namespace {

using namespace llvm;

// Counting, and its like, end the same in any order, as long as nobody looks at the values on the way.
bool commutes(const AtomicRMWInst& update) {
  return update.use_empty() && !update.isFloatingPointOperation() &&
         update.getOperation() != AtomicRMWInst::Xchg && update.getOperation() != AtomicRMWInst::Nand;
}

bool isFloatArithmetic(const Instruction& instruction) {
  const auto isFloat = [](const Value* value) { return value->getType()->isFPOrFPVectorTy(); };
  return isa<BinaryOperator, CallInst, FPTruncInst, SIToFPInst, UIToFPInst>(instruction) &&
         (isFloat(&instruction) || any_of(instruction.operand_values(), isFloat));
}

}  // namespace

void findLatitude(WorkItem& item) {
  KernelDescription& kernel = item.description;
  std::set<AtomicRMWInst::BinOp> updates;
  for (Instruction* instruction : instructionsOf(item.function)) {
    kernel.computesWithFloats |= isFloatArithmetic(*instruction);
    if (const auto* update = dyn_cast<AtomicRMWInst>(instruction); update != nullptr && commutes(*update)) {
      updates.insert(update->getOperation() == AtomicRMWInst::Sub ? AtomicRMWInst::Add
                                                                  : update->getOperation());
    } else if (!isa<FenceInst>(instruction)) {
      kernel.dependsOnOrder |= instruction->isAtomic();
    }
  }
  kernel.dependsOnOrder |= updates.size() > 1;
  for (const Collective& collective : kernel.collectives) {
    kernel.usesSubGroupSize |= !collective.wholeGroup;
    kernel.computesWithFloats |= collective.operation >= Collective::Operation::FloatAdd;
  }
}

}  // namespace zesim::sim::jit
