// How a work-item stops at a collective, and goes on from there.
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/Local.h>

#include "sim/jit/compiler/item/llvm_version.h"
#include "sim/jit/compiler/item/passes.h"

namespace zesim::sim::jit {
namespace {

using namespace llvm;

// Calls `suspend` at the end of the block before each collective, with the collective's number and the block
// after it.
void cutAtCollectives(WorkItem& item, function_ref<void(ConstantInt*, BasicBlock*)> suspend) {
  IRBuilder<>& ir = item.ir;
  for (BasicBlock& block : item.function) {
    if (!isa<ReturnInst>(block.getTerminator())) continue;
    ir.SetInsertPoint(block.getTerminator());
    ir.CreateStore(ir.getInt64(ItemState::kFinished), item.addressInState(offsetof(ItemState, collective)));
  }
  const std::vector<CallInst*> markers = item.callsOf(kSuspendMarker);
  for (CallInst* marker : reverse(markers)) {
    BasicBlock* before = marker->getParent();
    BasicBlock* resumed = before->splitBasicBlock(marker);
    before->getTerminator()->eraseFromParent();
    ir.SetInsertPoint(before);
    ir.CreateStore(marker->getArgOperand(0), item.addressInState(offsetof(ItemState, collective)));
    ir.CreateStore(marker->getArgOperand(3), item.addressInState(offsetof(ItemState, round)));
    if (item.collectiveOf(*marker).kind != Collective::Kind::Barrier || item.description.checks.races) {
      ir.CreateStore(marker->getArgOperand(1), item.addressInState(offsetof(ItemState, value)));
      ir.CreateStore(marker->getArgOperand(2), item.addressInState(offsetof(ItemState, operand)));
    }
    suspend(cast<ConstantInt>(marker->getArgOperand(0)), resumed);
    ir.SetInsertPoint(marker);
    marker->replaceAllUsesWith(
        ir.CreateLoad(ir.getInt64Ty(), item.addressInState(offsetof(ItemState, value))));
    marker->eraseFromParent();
  }
}

// Where the value has to be there.
Instruction* placeOf(const Use& use) {
  auto* phi = dyn_cast<PHINode>(use.getUser());
  return phi != nullptr ? phi->getIncomingBlock(use)->getTerminator() : cast<Instruction>(use.getUser());
}

// Values that are needed after a suspension, and all variables. Returns the frame's size.
uint64_t moveIntoFrame(WorkItem& item, Value* frame, uint64_t bytes) {
  const DominatorTree dominators(item.function);
  for (Instruction* each : instructionsOf(item.function)) {
    const auto isReached = [&](const Use& use) {
      return dominators.dominates(each->getParent(), placeOf(use)->getParent());
    };
    if (!isa<AllocaInst>(each) && !all_of(each->uses(), isReached)) DemoteRegToStack(*each);
  }
  for (Instruction* each : instructionsOf(item.function)) {
    auto* slot = dyn_cast<AllocaInst>(each);
    if (slot == nullptr) continue;
    bytes = alignTo(bytes, slot->getAlign());
    // At each use, or every resumption would compute all the addresses.
    while (!slot->use_empty()) {
      Use& use = *slot->use_begin();
      auto* phi = dyn_cast<PHINode>(use.getUser());
      item.ir.SetInsertPoint(placeOf(use));
      Value* address = atOffset(item.ir, frame, bytes);
      phi != nullptr ? phi->setIncomingValueForBlock(phi->getIncomingBlock(use), address) : use.set(address);
    }
    bytes += bytesOfSlot(*slot);
    slot->eraseFromParent();
  }
  return bytes;
}

}  // namespace

void makeCoroutine(WorkItem& item) {
  IRBuilder<>& ir = item.ir;
  item.function.setPresplitCoroutine();
  ir.SetInsertPoint(afterSlots(item.function));
  Value* null = ConstantPointerNull::get(ir.getPtrTy());
  Value* id = ir.CreateIntrinsic(Intrinsic::coro_id, {}, {ir.getInt32(kWidestAlignment), null, null, null});
  Value* memory = item.call(kAllocateFrameSymbol, ir.getPtrTy(),
                            {ir.CreateIntrinsic(Intrinsic::coro_size, {ir.getInt64Ty()}, {})});
  Value* handle = ir.CreateIntrinsic(Intrinsic::coro_begin, {}, {id, memory});
  ir.CreateStore(handle, item.addressInState(offsetof(ItemState, frame)));

  BasicBlock* leave = BasicBlock::Create(ir.getContext());
  cutAtCollectives(item, [&](ConstantInt* /*number*/, BasicBlock* resumed) {
    Value* how = ir.CreateIntrinsic(Intrinsic::coro_suspend, {},
                                    {ConstantTokenNone::get(ir.getContext()), ir.getFalse()});
    ir.CreateSwitch(how, leave)->addCase(ir.getInt8(0), resumed);
  });
  // The frame belongs to the host, so an item that has finished simply leaves.
  for (BasicBlock& block : item.function) {
    if (!isa<ReturnInst>(block.getTerminator())) continue;
    block.getTerminator()->eraseFromParent();
    BranchInst::Create(leave, &block);
  }
  leave->insertInto(&item.function);
  ir.SetInsertPoint(leave);
  endCoroutine(ir, handle);
  ir.CreateRetVoid();

  Function& resume = makeFunctionOfPointer(*item.function.getParent(), kResumeSymbol);
  ir.SetInsertPoint(&resume.front());
  ir.CreateIntrinsic(Intrinsic::coro_resume, {}, {resume.getArg(0)});
  ir.CreateRetVoid();
}

// To resume it is to call it again, with an impossible local id. The frame starts with the other two
// arguments.
void makeStateMachine(WorkItem& item) {
  IRBuilder<>& ir = item.ir;
  Value* resuming = ir.getInt32(UINT32_MAX);
  BasicBlock* start = &item.function.front();
  for (Argument& id : drop_begin(item.function.args(), 2)) {
    auto* kept = new FreezeInst(&id, "", &start->front());
    id.replaceUsesWithIf(kept, [&](const Use& use) { return use.getUser() != kept; });
  }
  BasicBlock* dispatch = BasicBlock::Create(ir.getContext(), "", &item.function, start);
  ir.SetInsertPoint(dispatch);
  CallInst* frame = item.call(kAllocateFrameSymbol, ir.getPtrTy(), {ir.getInt64(0)});
  ir.CreateStore(frame, item.addressInState(offsetof(ItemState, frame)));
  ir.CreateStore(item.group(), frame);
  ir.CreateStore(item.state(), atOffset(ir, frame, sizeof(void*)));
  Value* site = ir.CreateLoad(ir.getInt64Ty(), item.addressInState(offsetof(ItemState, collective)));
  SwitchInst* sites = ir.CreateSwitch(ir.CreateSelect(ir.CreateICmpEQ(item.function.getArg(2), resuming),
                                                      site, ir.getInt64(ItemState::kFinished)),
                                      start);
  cutAtCollectives(item, [&](ConstantInt* number, BasicBlock* resumed) {
    ir.CreateRetVoid();
    sites->addCase(number, resumed);
  });
  frame->setArgOperand(0, ir.getInt64(moveIntoFrame(item, frame, 2 * sizeof(void*))));

  Function& resume = makeFunctionOfPointer(*item.function.getParent(), kResumeSymbol);
  ir.SetInsertPoint(&resume.front());
  const auto saved = [&](size_t index) {
    return ir.CreateLoad(ir.getPtrTy(), atOffset(ir, resume.getArg(0), index * sizeof(void*)));
  };
  ir.CreateCall(&item.function, {saved(0), saved(1), resuming, resuming, resuming});
  ir.CreateRetVoid();
}

}  // namespace zesim::sim::jit
