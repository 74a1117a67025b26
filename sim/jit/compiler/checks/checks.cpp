#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "sim/jit/compiler/checks/touches.h"
#include "sim/jit/compiler/item/passes.h"

namespace zesim::sim::jit {
namespace {

using namespace llvm;

Element elementOf(const Touch& touch, uint64_t bytes) {
  if (touch.type == nullptr || touch.type->isAggregateType() || !isPowerOf2_64(bytes) ||
      bytes > sizeof(uint64_t))
    return Element::Bytes;
  const unsigned widening = Log2_64(bytes);
  return static_cast<Element>(touch.type->isFPOrFPVectorTy()
                                  ? static_cast<unsigned>(Element::F16) + widening - 1
                                  : static_cast<unsigned>(Element::I8) + widening);
}

// Promotion claims for a long vector an alignment that its variable is not given.
void limitAlignment(Instruction& instruction) {
  constexpr Align kWidest = Align::Constant<kWidestAlignment>();
  if (auto* load = dyn_cast<LoadInst>(&instruction)) load->setAlignment(std::min(load->getAlign(), kWidest));
  if (auto* store = dyn_cast<StoreInst>(&instruction))
    store->setAlignment(std::min(store->getAlign(), kWidest));
  if (auto* bulk = dyn_cast<MemIntrinsic>(&instruction))
    bulk->setDestAlignment(std::min(bulk->getDestAlign().valueOrOne(), kWidest));
  if (auto* copy = dyn_cast<MemTransferInst>(&instruction))
    copy->setSourceAlignment(std::min(copy->getSourceAlign().valueOrOne(), kWidest));
}

class Checker {
 public:
  explicit Checker(WorkItem& item) : item_(item), ir_(item.ir) {}

  // Lets the host choose the address, so that no block is split. Only kWatchSymbol serves a copy or a fill.
  void guardByCall(Instruction& instruction, const Touch& touch, const char* symbol) {
    ir_.SetInsertPoint(&instruction);
    Value* pointer = instruction.getOperand(touch.operand);
    Value* place =
        item_.call(symbol, ir_.getInt64Ty(),
                   {addAccess(instruction, touch), touch.origin.id, touch.origin.start, touch.origin.span,
                    ir_.CreatePtrToInt(pointer, ir_.getInt64Ty()), bytesOf(instruction, touch)});
    instruction.setOperand(touch.operand, ir_.CreateIntToPtr(place, pointer->getType()));
    if (auto* bulk = dyn_cast<MemIntrinsic>(&instruction)) {
      bulk->setLength(ir_.CreateSelect(
          ir_.CreateIsNull(place), Constant::getNullValue(bulk->getLength()->getType()), bulk->getLength()));
    }
  }

  // Makes the instruction depend on its check. One that is skipped gives zero.
  void guard(Instruction& instruction, const Touch& touch) {
    ir_.SetInsertPoint(&instruction);
    Value* bytes = bytesOf(instruction, touch);
    Value* address = ir_.CreatePtrToInt(frozenPointer(instruction, touch), ir_.getInt64Ty());
    Value* inside = isInside(instruction, touch.origin, address, bytes);
    if (touch.writes) inside = ir_.CreateAnd(inside, isWritable(touch.origin));
    Value* passes =
        ir_.CreateAnd(inside, ir_.CreateIsNull(ir_.CreateAnd(address, touch.alignment.value() - 1)));

    Value* verdict = nullptr;
    auto* allowed = either(instruction, ir_.CreateNot(passes), ir_.getTrue(), true, [&] {
      Value* place = item_.call(kJudgeSymbol, ir_.getInt64Ty(),
                                {addAccess(instruction, touch), touch.origin.id, touch.origin.start, address,
                                 bytes, ir_.CreateZExt(inside, ir_.getInt32Ty())});
      verdict = ir_.CreateIntToPtr(place, instruction.getOperand(touch.operand)->getType());
      return ir_.CreateIsNotNull(place);
    });
    if (!isPrivate(instruction, touch)) {
      PHINode* place = ir_.CreatePHI(verdict->getType(), 2);
      place->addIncoming(verdict, allowed->getIncomingBlock(0));
      place->addIncoming(instruction.getOperand(touch.operand), allowed->getIncomingBlock(1));
      instruction.setOperand(touch.operand, place);
    }
    BasicBlock* before = instruction.getParent();
    Instruction* allowedEnd = SplitBlockAndInsertIfThen(allowed, &instruction, false);
    Instruction* after = instruction.getNextNode();
    instruction.moveBefore(allowedEnd);
    if (instruction.getType()->isVoidTy()) return;
    PHINode* result = IRBuilder<>(after).CreatePHI(instruction.getType(), 2);
    instruction.replaceAllUsesWith(result);
    result->addIncoming(&instruction, instruction.getParent());
    result->addIncoming(Constant::getNullValue(instruction.getType()), before);
  }

 private:
  Value* bytesOf(Instruction& instruction, const Touch& touch) {
    return touch.type != nullptr
               ? ir_.getInt64(item_.layout().getTypeStoreSize(touch.type))
               : ir_.CreateZExt(cast<MemIntrinsic>(instruction).getLength(), ir_.getInt64Ty());
  }

  // The check and the access must see one value, even if the kernel made it from undefined ones.
  // A private variable's is left open, or the variable could not be promoted once loops are unrolled.
  Value* frozenPointer(Instruction& instruction, const Touch& touch) {
    Value* pointer = instruction.getOperand(touch.operand);
    if (isPrivate(instruction, touch)) return pointer;
    instruction.setOperand(touch.operand, ir_.CreateFreeze(pointer));
    return instruction.getOperand(touch.operand);
  }

  // `condition` ? make() : `otherwise`, with a branch.
  template <typename Make>
  PHINode* either(Instruction& before, Value* condition, Value* otherwise, bool isRare, Make make) {
    BasicBlock* head = before.getParent();
    MDNode* weights = isRare ? rarely(ir_.getContext()) : nullptr;
    ir_.SetInsertPoint(SplitBlockAndInsertIfThen(condition, &before, false, weights));
    Value* made = make();
    BasicBlock* branch = ir_.GetInsertBlock();
    ir_.SetInsertPoint(&before);
    PHINode* result = ir_.CreatePHI(otherwise->getType(), 2);
    result->addIncoming(made, branch);
    result->addIncoming(otherwise, head);
    return result;
  }

  Value* isInside(Instruction& instruction, const Origin& origin, Value* address, Value* bytes) {
    Value* offset = ir_.CreateSub(address, origin.start);
    Value* inside = ir_.CreateICmpULT(
        offset,
        ir_.CreateBinaryIntrinsic(Intrinsic::usub_sat, origin.span, ir_.CreateSub(bytes, ir_.getInt64(1))));
    if (const auto* id = dyn_cast<ConstantInt>(origin.id)) {
      const std::vector<Parameter>& parameters = item_.description.parameters;
      if (id->getZExtValue() >= parameters.size() ||
          parameters[id->getZExtValue()].kind == Parameter::Kind::Local)
        return inside;
    }
    Value* index =
        ir_.CreateZExt(ir_.CreateBinaryIntrinsic(Intrinsic::umin, origin.id, ir_.getInt32(kMostArguments)),
                       ir_.getInt64Ty());
    const auto field = [&](size_t member) {
      return item_.field(ir_.CreateAdd(ir_.CreateMul(index, ir_.getInt64(sizeof(Region))),
                                       ir_.getInt64(offsetof(GroupState, regions) + member)));
    };
    Value* pitch = field(offsetof(Region, pitch));
    return either(instruction, ir_.CreateIsNotNull(pitch), inside, false, [&] {
      Value* end = ir_.CreateAdd(remainder(offset, pitch, field(offsetof(Region, inversePitch))), bytes);
      return ir_.CreateAnd(inside, ir_.CreateICmpULE(end, field(offsetof(Region, row))));
    });
  }

  // On Skylake a division would cost more than all the rest of a check. The product is at most one row short.
  Value* remainder(Value* offset, Value* pitch, Value* inversePitch) {
    Type* wide = ir_.getInt128Ty();
    Value* product = ir_.CreateMul(ir_.CreateZExt(offset, wide), ir_.CreateZExt(inversePitch, wide));
    Value* rows = ir_.CreateTrunc(ir_.CreateLShr(product, 64), offset->getType());
    Value* rest = ir_.CreateSub(offset, ir_.CreateMul(rows, pitch));
    return ir_.CreateBinaryIntrinsic(Intrinsic::umin, rest, ir_.CreateSub(rest, pitch));
  }

  Value* isWritable(const Origin& origin) {
    Value* writable = ir_.getTrue();
    const std::vector<Variable>& variables = item_.description.variables;
    for (uint32_t i = 0; i < variables.size(); ++i) {
      if (variables[i].isConstant)
        writable = ir_.CreateAnd(writable, ir_.CreateICmpNE(origin.id, ir_.getInt32(kFirstVariable + i)));
    }
    return writable;
  }

  Value* addAccess(const Instruction& instruction, const Touch& touch) {
    std::vector<Access>& accesses = item_.description.accesses;
    const uint64_t element =
        touch.type == nullptr ? 1 : item_.layout().getTypeStoreSize(touch.type->getScalarType());
    accesses.push_back({touch.writes, instruction.isAtomic(), static_cast<uint32_t>(touch.alignment.value()),
                        static_cast<uint32_t>(std::max<uint64_t>(element, 1)), elementOf(touch, element),
                        sourceOf(instruction.getDebugLoc()), instruction.hasMetadata(kReadAhead),
                        touch.type == nullptr});
    return ir_.getInt32(accesses.size() - 1);
  }

  WorkItem& item_;
  IRBuilder<>& ir_;
};

}  // namespace

bool insertChecks(WorkItem& item) {
  constexpr size_t kMostOptimizedChecks = 100;
  constexpr size_t kMostOptimizedInstructions = 5000;
  constexpr size_t kMostOptimizedCollectives = 200;
  std::vector<std::pair<Instruction*, Touch>> touches;
  DenseSet<const Instruction*> watched;
  for (Instruction* instruction : instructionsOf(item.function)) {
    limitAlignment(*instruction);
    for (const Touch& touch : touchesOf(item, *instruction)) touches.emplace_back(instruction, touch);
    if (isWatched(item, *instruction)) watched.insert(instruction);
  }
  simulated(watched.empty() || touches.size() >> kWatchedSiteBits == 0,
            "It has too many accesses for --check.");
  const bool isLarge = touches.size() > kMostOptimizedChecks ||
                       item.description.collectives.size() > kMostOptimizedCollectives ||
                       item.function.getInstructionCount() > kMostOptimizedInstructions;
  Origins origins(item);
  // All are traced before any block is split.
  for (auto& [instruction, touch] : touches)
    touch.origin = origins.of(instruction->getOperand(touch.operand));
  origins.shadowStores();
  Checker checker(item);
  for (const auto& [instruction, touch] : touches) {
    if (watched.contains(instruction)) {
      checker.guardByCall(*instruction, touch, kWatchSymbol);
    } else if (isLarge && touch.type != nullptr) {
      checker.guardByCall(*instruction, touch, kCheckSymbol);
    } else {
      checker.guard(*instruction, touch);
    }
  }
  origins.finish();
  return isLarge;
}

}  // namespace zesim::sim::jit
