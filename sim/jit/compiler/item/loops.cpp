#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "sim/jit/compiler/item/llvm_version.h"
#include "sim/jit/compiler/item/passes.h"

namespace zesim::sim::jit {
namespace {

using namespace llvm;

// Valid until a block is split.
struct Loops {
  explicit Loops(Function& function)
      : dominators(function),
        info(dominators),
        library(noLibrary),
        assumptions(function),
        evolution(function, library, assumptions, dominators, info) {}

  DominatorTree dominators;
  LoopInfo info;
  TargetLibraryInfoImpl noLibrary{llvm::Triple()};
  TargetLibraryInfo library;
  AssumptionCache assumptions;
  ScalarEvolution evolution;
};

// Whether one of its branches depends on what another work-item may write meanwhile.
bool polls(const Loop& loop) {
  std::vector<Instruction*> pending;
  for (BasicBlock* block : loop.blocks()) pending.push_back(block->getTerminator());
  DenseSet<Instruction*> seen;
  while (!pending.empty()) {
    Instruction* each = pending.back();
    pending.pop_back();
    if (!loop.contains(each) || !seen.insert(each).second) continue;
    if (each->isAtomic() ||
        (each->isVolatile() && !isa<AllocaInst>(getUnderlyingObject(each->getOperand(0), 0))))
      return true;
    for (Value* operand : each->operands()) {
      if (auto* source = dyn_cast<Instruction>(operand)) pending.push_back(source);
    }
  }
  return false;
}

Value* countRounds(const Loop& loop) {
  IRBuilder<> ir(&loop.getHeader()->front());
  PHINode* round = ir.CreatePHI(ir.getInt64Ty(), 2);
  ir.SetInsertPoint(loop.getHeader()->getFirstNonPHI());
  Value* next = ir.CreateAdd(round, ir.getInt64(1));
  for (BasicBlock* from : predecessors(loop.getHeader()))
    round->addIncoming(loop.contains(from) ? next : ir.getInt64(0), from);
  return round;
}

// Only counted loops count: any other may be two of the source's loops, merged by its compiler.
void tellRoundsApart(WorkItem& item, Loops& loops) {
  constexpr uint64_t kSpread = 0x9e3779b97f4a7c15;
  DenseMap<const Loop*, Value*> rounds;
  for (CallInst* marker : item.callsOf(kSuspendMarker)) {
    if (!item.collectiveOf(*marker).wholeGroup) continue;
    IRBuilder<> ir(marker);
    for (const Loop* loop = loops.info.getLoopFor(marker->getParent()); loop != nullptr;
         loop = loop->getParentLoop()) {
      if (!loops.evolution.hasLoopInvariantBackedgeTakenCount(loop)) continue;
      if (rounds.count(loop) == 0) rounds[loop] = countRounds(*loop);
      marker->setArgOperand(
          3, ir.CreateAdd(ir.CreateMul(marker->getArgOperand(3), ir.getInt64(kSpread)), rounds[loop]));
    }
  }
}

// Every cycle has one, also a cycle that is no proper loop. Short loops are left for the optimiser to unroll.
SetVector<BasicBlock*> headsOfLongLoops(Function& function) {
  constexpr unsigned kShort = 256;
  Loops loops(function);
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> edges;
  FindFunctionBackedges(function, edges);
  SetVector<BasicBlock*> heads;
  for (const auto& [from, head] : edges) {
    const unsigned most = loops.info.isLoopHeader(head)
                              ? loops.evolution.getSmallConstantMaxTripCount(loops.info.getLoopFor(head))
                              : 0;
    if (most == 0 || most > kShort) heads.insert(const_cast<BasicBlock*>(head));
  }
  return heads;
}

// A device's compiler unrolls these, and keeps their arrays in registers. With its checks such a loop would
// look too large for that.
void unrollOverPrivateArrays(WorkItem& item, Loops& loops) {
  constexpr unsigned kMostRounds = 17;
  size_t instructionsLeft = 2000;
  const auto indexesArray = [](const Instruction& each) {
    return isa<GetElementPtrInst>(each) && isa<AllocaInst>(getUnderlyingObject(&each, 0));
  };
  const std::vector<CallInst*> markers = item.callsOf(kSuspendMarker);
  for (Loop* loop : loops.info.getLoopsInPreorder()) {
    const unsigned rounds = loops.evolution.getSmallConstantTripCount(loop);
    if (!loop->isInnermost() || rounds == 0 || rounds > kMostRounds) continue;
    size_t size = 0;
    for (const BasicBlock* block : loop->blocks()) size += rounds * block->size();
    if (size > instructionsLeft ||
        none_of(loop->blocks(), [&](const BasicBlock* block) { return any_of(*block, indexesArray); }) ||
        any_of(markers, [&](const CallInst* marker) { return loop->contains(marker); }))
      continue;
    instructionsLeft -= size;
    addStringMetadataToLoop(loop, "llvm.loop.unroll.full");
  }
}

std::string sourceOfLoop(const BasicBlock& head) {
  for (const Instruction& each : reverse(head)) {
    if (std::string source = sourceOf(each.getDebugLoc()); !source.empty()) return source;
  }
  return {};
}

}  // namespace

void markLoops(WorkItem& item) {
  Loops loops(item.function);
  tellRoundsApart(item, loops);
  unrollOverPrivateArrays(item, loops);
  const std::vector<CallInst*> markers = item.callsOf(kSuspendMarker);
  std::vector<std::pair<BasicBlock*, SmallVector<BasicBlock*>>> polling;
  for (const Loop* loop : loops.info.getLoopsInPreorder()) {
    // One with a barrier gives way there.
    const bool hasBarrier = any_of(markers, [&](const CallInst* marker) {
      return loop->contains(marker) && item.collectiveOf(*marker).wholeGroup;
    });
    if (hasBarrier || loops.evolution.hasLoopInvariantBackedgeTakenCount(loop) || !polls(*loop)) continue;
    loop->getLoopLatches(polling.emplace_back(loop->getHeader(), SmallVector<BasicBlock*>()).second);
  }
  for (const auto& [head, latches] : polling) {
    item.ir.SetInsertPoint(SplitBlockPredecessors(head, latches, "")->getTerminator());
    item.suspend({.kind = Collective::Kind::Poll, .needsAll = false, .source = sourceOfLoop(*head)},
                 item.ir.getInt64(0), item.ir.getInt64(0));
  }
}

void limitLoops(WorkItem& item) {
  const SetVector<BasicBlock*> heads = headsOfLongLoops(item.function);
  IRBuilder<>& ir = item.ir;
  ir.SetInsertPoint(&item.function.front().front());
  AllocaInst* roundsLeft = ir.CreateAlloca(ir.getInt64Ty());
  ir.SetInsertPoint(item.function.front().getTerminator());
  ir.CreateStore(item.field(offsetof(GroupState, mostRounds)), roundsLeft);
  for (BasicBlock* head : heads) {
    item.description.loops.push_back(sourceOfLoop(*head));
    Instruction* first = head->getFirstNonPHI();
    ir.SetInsertPoint(first);
    Value* left = ir.CreateSub(ir.CreateLoad(ir.getInt64Ty(), roundsLeft), ir.getInt64(1));
    ir.CreateStore(left, roundsLeft);
    ir.SetInsertPoint(SplitBlockAndInsertIfThen(ir.CreateIsNull(left), first, true, rarely(ir.getContext())));
    item.call(kGiveUpSymbol, ir.getVoidTy(), {ir.getInt32(item.description.loops.size() - 1)});
  }
  DominatorTree dominators(item.function);
  PromoteMemToReg({roundsLeft}, dominators);
}

}  // namespace zesim::sim::jit
