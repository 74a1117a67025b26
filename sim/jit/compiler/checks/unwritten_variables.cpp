// Keeps in sight, through promotion, that a private variable starts unwritten.
#include <llvm/IR/IntrinsicInst.h>

#include "sim/jit/compiler/item/passes.h"

namespace zesim::sim::jit {
namespace {

using namespace llvm;

void replaceReads(Instruction& pointer, MDNode* name) {
  while (!pointer.use_empty()) {
    auto* user = cast<Instruction>(pointer.user_back());
    if (isa<GetElementPtrInst, CastInst>(user)) {
      replaceReads(*user, name);
      continue;
    }
    Instruction* zeros = nullptr;
    if (auto* copy = dyn_cast<MemTransferInst>(user)) {
      IRBuilder<> ir(copy);
      zeros = ir.CreateMemSet(copy->getRawDest(), ir.getInt8(0), copy->getLength(), copy->getDestAlign());
    } else {
      simulated(isa<LoadInst>(user),
                "One of its private variables cannot be followed for --check uninitialised.");
      zeros = new FreezeInst(Constant::getNullValue(user->getType()), "", user);
      user->replaceAllUsesWith(zeros);
    }
    zeros->setMetadata(kUnwritten, name);
    user->eraseFromParent();
  }
  pointer.eraseFromParent();
}

}  // namespace

Value* unwrittenSource(IRBuilder<>& ir, StringRef variable) {
  CallInst* source =
      ir.CreateCall(ir.GetInsertBlock()->getModule()->getOrInsertFunction(kUnwrittenMarker, ir.getPtrTy()));
  source->setOnlyAccessesInaccessibleMemory();
  source->setMetadata(
      kUnwritten, MDNode::get(ir.getContext(), MDString::get(ir.getContext(), variable.split('.').first)));
  return source;
}

void settleUnwritten(WorkItem& item) {
  for (CallInst* source : item.callsOf(kUnwrittenMarker))
    replaceReads(*source, source->getMetadata(kUnwritten));
}

}  // namespace zesim::sim::jit
