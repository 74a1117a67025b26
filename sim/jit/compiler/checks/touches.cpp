#include "sim/jit/compiler/checks/touches.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

namespace zesim::sim::jit {
namespace {

using namespace llvm;

std::vector<Touch> allTouchesOf(Instruction& instruction) {
  if (auto* load = dyn_cast<LoadInst>(&instruction)) return {{0, false, load->getAlign(), load->getType()}};
  if (auto* store = dyn_cast<StoreInst>(&instruction))
    return {{1, true, store->getAlign(), store->getValueOperand()->getType()}};
  if (auto* update = dyn_cast<AtomicRMWInst>(&instruction))
    return {{0, true, update->getAlign(), update->getType()}};
  if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction))
    return {{0, true, swap->getAlign(), swap->getNewValOperand()->getType()}};
  std::vector<Touch> touches;
  if (auto* copy = dyn_cast<MemTransferInst>(&instruction))
    touches.push_back({1, false, copy->getSourceAlign().valueOrOne()});
  if (auto* bulk = dyn_cast<MemIntrinsic>(&instruction))
    touches.push_back({0, true, bulk->getDestAlign().valueOrOne()});
  return touches;
}

// Whether it is certain to lie well within a private variable.
bool needsNoCheck(const Instruction& instruction, const Touch& touch, const DataLayout& layout) {
  APInt offset(64, 0);
  const auto* slot = dyn_cast<AllocaInst>(
      instruction.getOperand(touch.operand)->stripAndAccumulateConstantOffsets(layout, offset, true));
  const auto* length =
      touch.type != nullptr ? nullptr : dyn_cast<ConstantInt>(cast<MemIntrinsic>(instruction).getLength());
  if (slot == nullptr || (touch.type == nullptr && length == nullptr)) return false;
  const uint64_t bytes = touch.type != nullptr ? layout.getTypeStoreSize(touch.type).getKnownMinValue()
                                               : length->getLimitedValue();
  return SaturatingAdd(offset.getZExtValue(), bytes) <= bytesOfSlot(*slot) &&
         commonAlignment(slot->getAlign(), offset.getZExtValue()) >= touch.alignment;
}

// Without those of zesim's own memory.
std::vector<Touch> programsTouchesOf(const WorkItem& item, Instruction& instruction) {
  std::vector<Touch> touches = allTouchesOf(instruction);
  std::erase_if(touches, [&](const Touch& touch) {
    return instruction.hasMetadata(kOwnAccess) ||
           getUnderlyingObject(instruction.getOperand(touch.operand), 0) == item.group();
  });
  return touches;
}

}  // namespace

std::vector<Touch> touchesOf(const WorkItem& item, Instruction& instruction) {
  std::vector<Touch> touches = programsTouchesOf(item, instruction);
  if (!isWatched(item, instruction))
    std::erase_if(touches,
                  [&](const Touch& touch) { return needsNoCheck(instruction, touch, item.layout()); });
  return touches;
}

bool isWatched(const WorkItem& item, Instruction& instruction) {
  const ExtraChecks& checks = item.description.checks;
  return checks.watchKernels() && any_of(programsTouchesOf(item, instruction), [&](const Touch& touch) {
           return checks.uninitialised || !isPrivate(instruction, touch);
         });
}

bool isPrivate(const Instruction& instruction, const Touch& touch) {
  return isa<AllocaInst>(getUnderlyingObject(instruction.getOperand(touch.operand), 0));
}

}  // namespace zesim::sim::jit
