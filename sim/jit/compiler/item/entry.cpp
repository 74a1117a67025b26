#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "sim/jit/compiler/item/passes.h"

namespace zesim::sim::jit {
namespace {

using namespace llvm;

// A post-order in which what follows a loop comes before all of the loop's blocks.
void walk(BasicBlock* block, const LoopInfo& loops, DenseSet<BasicBlock*>& seen,
          std::vector<BasicBlock*>& order) {
  if (!seen.insert(block).second) return;
  SmallVector<BasicBlock*> next;
  if (loops.isLoopHeader(block)) loops.getLoopFor(block)->getExitBlocks(next);
  next.append(succ_begin(block), succ_end(block));
  for (BasicBlock* each : next) walk(each, loops, seen, order);
  order.push_back(block);
}

void orderCollectives(WorkItem& item) {
  const LoopInfo loops{DominatorTree(item.function)};
  DenseMap<const Loop*, uint32_t> loopNumbers;
  DenseMap<const BasicBlock*, std::vector<CallInst*>> markers;
  for (CallInst* marker : item.callsOf(kSuspendMarker)) markers[marker->getParent()].push_back(marker);
  uint32_t order = 0;
  DenseSet<BasicBlock*> seen;
  std::vector<BasicBlock*> blocks;
  walk(&item.function.front(), loops, seen, blocks);
  for (BasicBlock* block : reverse(blocks)) {
    for (const CallInst* marker : markers.lookup(block)) {
      Collective& collective = item.collectiveOf(*marker);
      collective.order = order++;
      for (const Loop* loop = loops.getLoopFor(block); loop != nullptr; loop = loop->getParentLoop())
        collective.loops.push_back(loopNumbers.try_emplace(loop, loopNumbers.size()).first->second);
    }
  }
}

// Calls `body` with 0, 1 and so on below `count`, which is at least 1.
void emitLoop(IRBuilder<>& ir, Value* count, function_ref<void(Value*)> body) {
  BasicBlock* before = ir.GetInsertBlock();
  BasicBlock* head = BasicBlock::Create(ir.getContext(), "", before->getParent());
  ir.CreateBr(head);
  ir.SetInsertPoint(head);
  PHINode* index = ir.CreatePHI(count->getType(), 2);
  index->addIncoming(ConstantInt::get(count->getType(), 0), before);
  body(index);
  Value* next = ir.CreateNUWAdd(index, ConstantInt::get(count->getType(), 1));
  index->addIncoming(next, ir.GetInsertBlock());
  BasicBlock* after = BasicBlock::Create(ir.getContext(), "", before->getParent());
  ir.CreateCondBr(ir.CreateICmpULT(next, count), head, after);
  ir.SetInsertPoint(after);
}

void makeGroupLoop(WorkItem& item, const std::string& symbol) {
  item.function.addFnAttr(Attribute::AlwaysInline);
  WorkItem group(makeFunctionOfPointer(*item.function.getParent(), symbol), item.description);
  IRBuilder<>& ir = group.ir;
  group.function.addParamAttrs(0,
                               AttrBuilder(ir.getContext(), item.function.getAttributes().getParamAttrs(0)));
  ir.SetInsertPoint(&group.function.front());
  const auto size = [&](unsigned axis) { return group.along(offsetof(GroupState, groupSize), axis); };
  const auto narrow = [&](Value* id) { return ir.CreateTrunc(id, ir.getInt32Ty()); };
  emitLoop(ir, size(2), [&](Value* z) {
    emitLoop(ir, size(1), [&](Value* y) {
      emitLoop(ir, size(0), [&](Value* x) {
        ir.CreateStore(group.flatten(x, y, z), group.addressOfField(offsetof(GroupState, item)));
        ir.CreateCall(&item.function, {group.group(), ConstantPointerNull::get(ir.getPtrTy()), narrow(x),
                                       narrow(y), narrow(z)});
      });
    });
  });
  ir.CreateRetVoid();
}

}  // namespace

void makeEntry(WorkItem& item, bool isLarge) {
  if (item.callsOf(kSuspendMarker).empty()) {
    item.description.collectives.clear();
    return makeGroupLoop(item, kKernelSymbol);
  }
  orderCollectives(item);
  isLarge ? makeStateMachine(item) : makeCoroutine(item);
  item.function.setName(kKernelSymbol);
  item.function.setLinkage(Function::ExternalLinkage);
}

}  // namespace zesim::sim::jit
