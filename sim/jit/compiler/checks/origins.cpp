#include "sim/jit/compiler/checks/origins.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>

#include <bit>

#include "sim/jit/compiler/item/llvm_version.h"

namespace zesim::sim::jit {
namespace {

using namespace llvm;

// Whether an address went into the integer, as into the distance between two arrays.
bool dependsOnAddress(Value* integer) {
  SetVector<Value*> sources;
  sources.insert(integer);
  for (size_t i = 0; i < sources.size(); ++i) {
    if (isa<PtrToIntInst>(sources[i]) || asCallOf(sources[i], kOriginMarker) != nullptr) return true;
    if (!isa<BinaryOperator, CastInst, SelectInst, PHINode, FreezeInst>(sources[i])) continue;
    for (Value* operand : cast<Instruction>(sources[i])->operands()) sources.insert(operand);
  }
  return false;
}

}  // namespace

Origins::Origins(WorkItem& item) : item_(item) { placePrivateVariables(); }

void Origins::placePrivateVariables() {
  IRBuilder<>& ir = item_.ir;
  std::vector<std::pair<AllocaInst*, bool>> slots;
  for (Instruction* each : instructionsOf(item_.function)) {
    if (auto* slot = dyn_cast<AllocaInst>(each)) slots.emplace_back(slot, mayBeCaptured(slot));
  }
  ir.SetInsertPoint(&item_.function.front().front());
  AllocaInst* frame = ir.CreateAlloca(ir.getInt8Ty());
  ir.SetInsertPoint(afterSlots(item_.function));
  uint64_t frameBytes = 0;
  uint64_t total = 0;
  for (const auto& [slot, escapes] : slots) {
    const uint64_t bytes = bytesOfSlot(*slot);
    simulated(bytes <= kMostPrivateBytes && (total += bytes) <= kMostPrivateBytes,
              "A work-item has more than {} bytes of private memory.", kMostPrivateBytes);
    // A device keeps it in registers, so compilers read it as a vector whatever its own alignment.
    slot->setAlignment(
        std::min(std::max(slot->getAlign(), Align(std::bit_floor(std::max<uint64_t>(bytes, 1)))),
                 Align(kWidestAlignment)));
    // Inlining and promotion add endings to the source's name.
    const uint32_t id = item_.addVariable("private", slot->getName().split('.').first, bytes);
    item_.description.variables.back().isPrivate = true;
    Value* pointer = slot;
    if (escapes) {
      frameBytes = alignTo(frameBytes, slot->getAlign());
      frame->setAlignment(std::max(frame->getAlign(), slot->getAlign()));
      pointer = ir.CreateConstGEP1_64(ir.getInt8Ty(), frame, frameBytes);
      frameBytes += bytes;
      slot->replaceAllUsesWith(pointer);
    }
    known_[pointer] = {ir.getInt32(id), ir.CreatePtrToInt(pointer, ir.getInt64Ty()), ir.getInt64(bytes)};
  }
  item_.description.privateBytes = total;
  frame->setAllocatedType(ArrayType::get(ir.getInt8Ty(), frameBytes));
  lost_ = {ir.getInt32(kLostOrigin),
           frameBytes == 0 ? ir.getInt64(0) : ir.CreatePtrToInt(frame, ir.getInt64Ty()),
           ir.getInt64(frameBytes)};
}

bool Origins::isAddress(Value* integer, int depth) {
  constexpr int kDeepest = 6;
  if (isa<PtrToIntInst>(integer) || asCallOf(integer, kOriginMarker) != nullptr) return true;
  const auto* step = dyn_cast<BinaryOperator>(integer);
  if (step == nullptr || depth == kDeepest) return false;
  const auto leads = [&](unsigned side) {
    return isAddress(step->getOperand(side), depth + 1) && !dependsOnAddress(step->getOperand(1 - side));
  };
  if (step->getOpcode() == Instruction::Sub) return leads(0);
  return is_contained({Instruction::Add, Instruction::And, Instruction::Or}, step->getOpcode()) &&
         (leads(0) || leads(1));
}

Origin Origins::merge(PHINode& phi) {
  IRBuilder<> ir(&phi);
  const std::array parts = {ir.CreatePHI(ir.getInt32Ty(), 0), ir.CreatePHI(ir.getInt64Ty(), 0),
                            ir.CreatePHI(ir.getInt64Ty(), 0)};
  // Known from here on, since a loop leads back to it.
  const Origin merged = known_[&phi] = {parts[0], parts[1], parts[2]};
  for (unsigned i = 0; i < phi.getNumIncomingValues(); ++i) {
    const auto [id, start, span] = of(phi.getIncomingValue(i));
    parts[0]->addIncoming(id, phi.getIncomingBlock(i));
    parts[1]->addIncoming(start, phi.getIncomingBlock(i));
    parts[2]->addIncoming(span, phi.getIncomingBlock(i));
  }
  return merged;
}

std::array<Value*, 4> Origins::shadowOf(IRBuilder<>& ir, Value* place) {
  auto* array = cast<AllocaInst>(getUnderlyingObject(place, 0));
  const uint64_t bytes = bytesOfSlot(*array);
  auto [entry, isNew] = shadows_.try_emplace(array);
  if (isNew) {
    IRBuilder<> start(array);
    for (Value*& part : entry->second) part = start.CreateAlloca(ArrayType::get(ir.getInt64Ty(), bytes / 8));
    start.SetInsertPoint(afterSlots(item_.function));
    start.CreateMemSet(entry->second[0], ir.getInt8(0), bytes / 8 * 8, Align(8));
    for (Instruction* each : instructionsOf(item_.function)) {
      auto* store = dyn_cast<StoreInst>(each);
      if (store != nullptr && store->getValueOperand()->getType()->isPointerTy() &&
          getUnderlyingObject(store->getPointerOperand(), 0) == array)
        unshadowed_.push_back(store);
    }
  }
  Value* offset =
      ir.CreateSub(ir.CreatePtrToInt(place, ir.getInt64Ty()), ir.CreatePtrToInt(array, ir.getInt64Ty()));
  Value* index =
      ir.CreateBinaryIntrinsic(Intrinsic::umin, ir.CreateLShr(offset, 3), ir.getInt64(bytes / 8 - 1));
  std::array<Value*, 4> parts = entry->second;
  for (Value*& part : parts) part = ir.CreateGEP(ir.getInt64Ty(), part, index);
  return parts;
}

// The record counts only if it is of this very pointer, since the array may have been written in other ways.
Origin Origins::recall(LoadInst& load) {
  constexpr uint64_t kMostBytes = 4096;
  const auto* array = dyn_cast<AllocaInst>(getUnderlyingObject(load.getPointerOperand(), 0));
  if (array == nullptr || bytesOfSlot(*array) < 8 || bytesOfSlot(*array) > kMostBytes) return lost_;
  IRBuilder<> ir(load.getNextNode());
  auto parts = shadowOf(ir, load.getPointerOperand());
  for (Value*& part : parts) part = ir.CreateLoad(ir.getInt64Ty(), part);
  Value* matches = ir.CreateAnd(ir.CreateIsNotNull(parts[0]),
                                ir.CreateICmpEQ(parts[0], ir.CreatePtrToInt(&load, ir.getInt64Ty())));
  return {ir.CreateSelect(matches, ir.CreateTrunc(parts[1], ir.getInt32Ty()), lost_.id),
          ir.CreateSelect(matches, parts[2], lost_.start), ir.CreateSelect(matches, parts[3], lost_.span)};
}

void Origins::shadowStores() {
  while (!unshadowed_.empty()) {
    StoreInst* store = unshadowed_.back();
    unshadowed_.pop_back();
    const Origin origin = of(store->getValueOperand());
    IRBuilder<> ir(store);
    const auto parts = shadowOf(ir, store->getPointerOperand());
    ir.CreateStore(ir.CreatePtrToInt(store->getValueOperand(), ir.getInt64Ty()), parts[0]);
    ir.CreateStore(ir.CreateZExt(origin.id, ir.getInt64Ty()), parts[1]);
    ir.CreateStore(origin.start, parts[2]);
    ir.CreateStore(origin.span, parts[3]);
  }
}

Origin Origins::trace(Value* value) {
  IRBuilder<>& types = item_.ir;
  if (isa<ConstantPointerNull>(value->stripPointerCasts()))
    return {types.getInt32(kNullOrigin), types.getInt64(0), types.getInt64(0)};
  if (const CallInst* marker = asCallOf(value, kOriginMarker))
    return {marker->getArgOperand(1), marker->getArgOperand(2), marker->getArgOperand(3)};
  auto* instruction = dyn_cast<Instruction>(value);
  if (instruction == nullptr || value->getType()->isVectorTy()) return lost_;
  if (auto* phi = dyn_cast<PHINode>(value)) return merge(*phi);
  if (auto* load = dyn_cast<LoadInst>(value)) return recall(*load);
  if (auto* choice = dyn_cast<SelectInst>(value)) {
    const Origin a = of(choice->getTrueValue());
    const Origin b = of(choice->getFalseValue());
    IRBuilder<> ir(choice);
    Value* condition = ir.CreateFreeze(choice->getCondition());
    return {ir.CreateSelect(condition, a.id, b.id), ir.CreateSelect(condition, a.start, b.start),
            ir.CreateSelect(condition, a.span, b.span)};
  }
  if (isa<IntToPtrInst>(value))
    return isAddress(instruction->getOperand(0)) ? of(instruction->getOperand(0)) : lost_;
  if (isa<BinaryOperator>(value))
    return of(instruction->getOperand(isAddress(instruction->getOperand(0)) ? 0 : 1));
  return isa<GetElementPtrInst, BitCastInst, AddrSpaceCastInst, PtrToIntInst, FreezeInst>(value)
             ? of(instruction->getOperand(0))
             : lost_;
}

Origin Origins::of(Value* pointer) {
  if (const auto found = known_.find(pointer); found != known_.end()) return found->second;
  const Origin origin = trace(pointer);
  return known_[pointer] = origin;
}

void Origins::finish() {
  for (CallInst* marker : item_.callsOf(kOriginMarker)) {
    const uint64_t origin = cast<ConstantInt>(marker->getArgOperand(1))->getZExtValue();
    if (origin < kMostArguments) item_.description.parameters[origin].isUsed = !marker->use_empty();
    marker->replaceAllUsesWith(marker->getArgOperand(0));
    marker->eraseFromParent();
  }
  for (CallInst* marker : item_.callsOf(kIsPrivateMarker)) {
    IRBuilder<> ir(marker);
    marker->replaceAllUsesWith(
        ir.CreateICmpULT(ir.CreateSub(marker->getArgOperand(0), lost_.start), lost_.span));
    marker->eraseFromParent();
  }
}

}  // namespace zesim::sim::jit
