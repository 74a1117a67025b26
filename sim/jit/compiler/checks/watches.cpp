// Tells the host of each watched access once it has happened. Under `--check uninitialised` unwritten bits
// pass between memory and values there, and between lanes at each collective.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "sim/jit/compiler/checks/touches.h"
#include "sim/jit/compiler/checks/unwritten_values.h"
#include "sim/jit/compiler/item/passes.h"

namespace zesim::sim::jit {
namespace {

using namespace llvm;

class Watches {
 public:
  explicit Watches(WorkItem& item)
      : item_(item), ir_(item.ir), values_(item), followsValues_(item.description.checks.uninitialised) {}

  void insert() {
    std::vector<Instruction*> all;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&item_.function)) {
      for (Instruction& each : *block) all.push_back(&each);
    }
    if (followsValues_) findSuspects(all);
    for (Instruction* each : all) visit(*each);
    for (Instruction* each : all) {
      if (isa<PHINode>(each) && suspects_.contains(each)) completePhi(*cast<PHINode>(each));
    }
    for (const auto& [before, what, provenance] : decisions_) reportIfSet(*before, what, provenance);
  }

 private:
  [[nodiscard]] bool exchanges(Instruction& instruction) const {
    const CallInst* marker = asCallOf(&instruction, kSuspendMarker);
    return marker != nullptr && item_.collectiveOf(*marker).exchangesValues();
  }

  // The values that can have unwritten bits at all.
  void findSuspects(const std::vector<Instruction*>& all) {
    std::vector<Instruction*> pending;
    std::ranges::copy_if(all, std::back_inserter(pending), [&](Instruction* each) {
      return each->hasMetadata(kUnwritten) || exchanges(*each) || isWatched(item_, *each);
    });
    while (!pending.empty()) {
      Instruction* each = pending.back();
      pending.pop_back();
      if (each->getType()->isVoidTy() || each->use_empty() || !suspects_.insert(each).second) continue;
      for (User* user : each->users()) pending.push_back(cast<Instruction>(user));
    }
  }

  void visit(Instruction& instruction) {
    if (auto* phi = dyn_cast<PHINode>(&instruction)) {
      ir_.SetInsertPoint(phi);
      if (suspects_.contains(phi))
        values_.set(
            phi, {ir_.CreatePHI(values_.bitsTypeOf(phi->getType()), 2), ir_.CreatePHI(ir_.getInt32Ty(), 2)});
    } else if (instruction.isTerminator()) {
      if (instruction.getNumSuccessors() > 1)
        decides(instruction,
                isa<SwitchInst>(instruction) ? cast<SwitchInst>(instruction).getCondition()
                                             : cast<BranchInst>(instruction).getCondition(),
                "a branch");
    } else if (isWatched(item_, instruction)) {
      watch(instruction);
    } else if (followsValues_ && exchanges(instruction)) {
      exchange(cast<CallInst>(instruction));
    } else if (suspects_.contains(&instruction)) {
      follow(instruction);
    }
  }

  void follow(Instruction& instruction) {
    ir_.SetInsertPoint(instruction.getNextNode());
    if (instruction.hasMetadata(kUnwritten))
      return values_.set(&instruction,
                         {values_.allUnwritten(instruction.getType()), provenanceOf(instruction)});
    if (isa<ExtractElementInst, InsertElementInst>(instruction))
      decides(instruction, instruction.getOperand(instruction.getNumOperands() - 1), "an index");
    values_.set(&instruction, values_.derive(instruction));
  }

  void completePhi(PHINode& phi) {
    const Unwritten own = values_.of(&phi);
    for (unsigned i = 0; i < phi.getNumIncomingValues(); ++i) {
      const Unwritten incoming = values_.of(phi.getIncomingValue(i));
      cast<PHINode>(own.bits)->addIncoming(incoming.bits, phi.getIncomingBlock(i));
      cast<PHINode>(own.provenance)->addIncoming(incoming.provenance, phi.getIncomingBlock(i));
    }
  }

  Value* provenanceOf(const Instruction& marked) {
    const StringRef name = cast<MDString>(marked.getMetadata(kUnwritten)->getOperand(0))->getString();
    const std::string title =
        name.empty() ? "a private variable" : "the private variable '" + name.str() + "'";
    std::vector<std::string>& titles = item_.description.unwritten;
    if (!is_contained(titles, title)) titles.push_back(title);
    Value* all = ir_.CreateLoad(ir_.getPtrTy(), item_.addressOfField(offsetof(GroupState, provenances)));
    return asOwnAccess(
        ir_.CreateLoad(ir_.getInt32Ty(),
                       ir_.CreateConstGEP1_64(ir_.getInt32Ty(), all, find(titles, title) - titles.begin())));
  }

  // Leaves the bits of what the instruction stores for the host, and returns their provenance.
  Value* handOverStored(Instruction& instruction, Value* buffer) {
    Value* stored = isa<StoreInst>(instruction)                   ? instruction.getOperand(0)
                    : isa<AtomicRMWInst, MemSetInst>(instruction) ? instruction.getOperand(1)
                    : isa<AtomicCmpXchgInst>(instruction)         ? instruction.getOperand(2)
                                                                  : ir_.getInt8(0);
    if (stored->getType()->isAggregateType())
      ir_.CreateMemSet(buffer, ir_.getInt8(0), item_.layout().getTypeStoreSize(stored->getType()), Align(1));
    Value* bits = instruction.hasMetadata(kUnwritten) ? values_.allUnwritten(stored->getType())
                                                      : values_.of(stored).bits;
    ir_.CreateAlignedStore(bits, buffer, Align(1));
    return values_.of(stored).provenance;
  }

  Value* effectOf(Instruction& instruction) {
    const auto number = [&](Effect effect) { return ir_.getInt32(static_cast<uint32_t>(effect)); };
    if (isa<AtomicCmpXchgInst>(instruction))
      return ir_.CreateSelect(ir_.CreateExtractValue(&instruction, 1), number(Effect::Replaces),
                              number(Effect::None));
    const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
    return number(update != nullptr && update->getOperation() != AtomicRMWInst::Xchg ? Effect::Combines
                                                                                     : Effect::Replaces);
  }

  void watch(Instruction& instruction) {
    const std::vector<Touch> touches = touchesOf(item_, instruction);
    Type* type = touches[0].type;
    simulated(type == nullptr || item_.layout().getTypeStoreSize(type) <= kMostWatchedBytes,
              "It moves a value of more than {} bytes, which --check cannot follow.", kMostWatchedBytes);
    for (const Touch& touch : touches)
      decides(instruction, instruction.getOperand(touch.operand), "an address");
    if (auto* bulk = dyn_cast<MemIntrinsic>(&instruction))
      decides(instruction, bulk->getLength(), "the length of a copy");
    ir_.SetInsertPoint(instruction.getNextNode());
    Value* buffer = item_.addressOfField(offsetof(GroupState, unwritten));
    Value* stored =
        followsValues_ && !isa<LoadInst>(instruction) ? handOverStored(instruction, buffer) : ir_.getInt32(0);
    Value* provenance = item_.call(kAccessedSymbol, ir_.getInt32Ty(), {effectOf(instruction), stored});
    if (!suspects_.contains(&instruction)) return;
    Value* bits = ir_.CreateAlignedLoad(values_.bitsTypeOf(type), buffer, Align(1));
    if (isa<AtomicCmpXchgInst>(instruction))
      bits = ir_.CreateInsertValue(values_.of(&instruction).bits, bits, 0);
    // What the host has seen of a struct may be its padding.
    values_.set(&instruction, type->isAggregateType() ? values_.settled(bits, provenance, false)
                                                      : Unwritten{bits, provenance});
  }

  void exchange(CallInst& marker) {
    decides(marker, marker.getArgOperand(2), "the lane of a shuffle");
    ir_.SetInsertPoint(&marker);
    const Unwritten given = values_.of(marker.getArgOperand(1));
    asOwnAccess(ir_.CreateStore(given.bits, item_.addressInState(offsetof(ItemState, unwritten))));
    asOwnAccess(ir_.CreateStore(given.provenance, item_.addressInState(offsetof(ItemState, provenance))));
    ir_.SetInsertPoint(marker.getNextNode());
    values_.set(
        &marker,
        {asOwnAccess(ir_.CreateLoad(ir_.getInt64Ty(), item_.addressInState(offsetof(ItemState, unwritten)))),
         asOwnAccess(
             ir_.CreateLoad(ir_.getInt32Ty(), item_.addressInState(offsetof(ItemState, provenance))))});
  }

  void decides(Instruction& instruction, Value* value, const char* what) {
    Value* provenance = values_.of(value).provenance;
    if (!isa<Constant>(provenance)) decisions_.emplace_back(&instruction, what, provenance);
  }

  void reportIfSet(Instruction& before, const char* what, Value* provenance) {
    std::vector<Decision>& all = item_.description.decisions;
    all.push_back({what, sourceOf(before.getDebugLoc())});
    ir_.SetInsertPoint(&before);
    ir_.SetInsertPoint(
        SplitBlockAndInsertIfThen(ir_.CreateIsNotNull(provenance), &before, false, rarely(ir_.getContext())));
    item_.call(kDecidedSymbol, ir_.getVoidTy(), {ir_.getInt32(all.size() - 1), provenance});
  }

  WorkItem& item_;
  IRBuilder<>& ir_;
  UnwrittenValues values_;
  bool followsValues_;
  DenseSet<const Instruction*> suspects_;
  std::vector<std::tuple<Instruction*, const char*, Value*>> decisions_;
};

}  // namespace

void insertWatches(WorkItem& item) { Watches(item).insert(); }

}  // namespace zesim::sim::jit
