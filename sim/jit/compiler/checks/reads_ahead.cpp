// Tuned loops load the next round's values before they know that there is one, and so read a little past the
// end. A bad read of that kind counts only once its value is used. Until then it has a ticket, which travels
// beside the value.
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "sim/jit/compiler/item/passes.h"

namespace zesim::sim::jit {
namespace {

using namespace llvm;

bool isForNextRound(const LoadInst& load, const LoopInfo& loops) {
  const Loop* loop = loops.getLoopFor(load.getParent());
  return loop != nullptr && load.isSimple() && !load.use_empty() && !load.hasMetadata(kOwnAccess) &&
         all_of(load.users(), [&](const User* user) {
           return isa<PHINode>(user) && cast<PHINode>(user)->getParent() == loop->getHeader();
         });
}

Value* takeTicket(WorkItem& item, LoadInst& load) {
  IRBuilder<>& ir = item.ir;
  load.setMetadata(kReadAhead, MDNode::get(ir.getContext(), {}));
  ir.SetInsertPoint(load.getNextNode());
  Value* place = item.addressOfField(offsetof(GroupState, ticket));
  Value* ticket = ir.CreateLoad(ir.getInt64Ty(), place);
  ir.CreateStore(ir.getInt64(0), place);
  return ticket;
}

}  // namespace

void deferReadsAhead(WorkItem& item) {
  IRBuilder<>& ir = item.ir;
  const LoopInfo loops{DominatorTree(item.function)};
  MapVector<Value*, Value*> tickets;
  for (Instruction* each : instructionsOf(item.function)) {
    if (auto* load = dyn_cast<LoadInst>(each); load != nullptr && isForNextRound(*load, loops))
      tickets[load] = takeTicket(item, *load);
  }
  SetVector<std::pair<Instruction*, Value*>> uses;
  for (size_t i = 0; i < tickets.size(); ++i) {
    const auto [value, ticket] = tickets.begin()[static_cast<ptrdiff_t>(i)];
    DenseMap<const BasicBlock*, Instruction*> firstIn;
    for (User* user : value->users()) {
      auto* at = cast<Instruction>(user);
      if (!isa<PHINode>(at)) {
        Instruction*& first = firstIn[at->getParent()];
        if (first == nullptr || at->comesBefore(first)) first = at;
      } else if (tickets.count(at) == 0) {
        tickets[at] = PHINode::Create(ir.getInt64Ty(), 2, "", at);
      }
    }
    for (User* user : value->users()) {
      if (firstIn.lookup(cast<Instruction>(user)->getParent()) == user)
        uses.insert({cast<Instruction>(user), ticket});
    }
  }
  for (const auto& entry : tickets) {
    const auto* phi = dyn_cast<PHINode>(entry.first);
    for (unsigned i = 0; phi != nullptr && i < phi->getNumIncomingValues(); ++i) {
      Value* incoming = tickets.lookup(phi->getIncomingValue(i));
      cast<PHINode>(entry.second)
          ->addIncoming(incoming != nullptr ? incoming : ir.getInt64(0), phi->getIncomingBlock(i));
    }
  }
  for (const auto& [at, ticket] : uses) {
    ir.SetInsertPoint(at);
    ir.SetInsertPoint(SplitBlockAndInsertIfThen(ir.CreateIsNotNull(ticket), at, false));
    item.call(kRedeemSymbol, ir.getVoidTy(), {ticket});
  }
}

}  // namespace zesim::sim::jit
