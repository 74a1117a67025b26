// On a device the lanes of a sub-group take each instruction together, and some libraries rely on that with
// no barrier. Here a work-item runs alone until it suspends, so such kernels get a barrier of the sub-group
// between accesses that may meet. Other kernels stay as they are, since those barriers are slow.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

#include <map>
#include <set>

#include "sim/jit/compiler/item/passes.h"

namespace zesim::sim::jit {
namespace {

using namespace llvm;

// An argument or a variable, or else whatever a pointer of unknown origin was made from.
using Object = const Value*;

// In memory that work-items share.
struct SharedAccess {
  const Value* pointer;
  bool writes;
  bool isAtomic = false;
  bool isLocal = false;
  SmallVector<Object, 2> objects;
};

SmallVector<SharedAccess, 2> accessesOf(const Instruction& instruction) {
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) return {{instruction.getOperand(0), true, true}};
  if (const auto* copy = dyn_cast<MemTransferInst>(&instruction))
    return {{copy->getRawSource(), false}, {copy->getRawDest(), true}};
  if (const auto* fill = dyn_cast<MemSetInst>(&instruction)) return {{fill->getRawDest(), true}};
  const Value* pointer = getLoadStorePointerOperand(&instruction);
  if (pointer == nullptr || instruction.isAtomic() || instruction.hasMetadata(kOwnAccess)) return {};
  return {{pointer, isa<StoreInst>(instruction)}};
}

// Returns whether there are any.
bool findObjects(const WorkItem& item, SharedAccess& access) {
  SmallVector<const Value*> roots;
  getUnderlyingObjects(access.pointer, roots, nullptr, 0);
  for (const Value* root : roots) {
    if (isa<AllocaInst>(root) || root == item.group()) continue;
    access.isLocal |= root->getType()->getPointerAddressSpace() == kLocalSpace;
    const CallInst* marker =
        isa<IntToPtrInst>(root) ? asCallOf(cast<User>(root)->getOperand(0), kOriginMarker) : nullptr;
    access.objects.push_back(marker != nullptr ? marker->getArgOperand(1) : root);
  }
  return !access.objects.empty();
}

void addMeeting(WorkItem& item, Instruction& before) {
  item.ir.SetInsertPoint(&before);
  item.suspend(
      {.kind = Collective::Kind::Barrier, .needsAll = false, .source = sourceOf(before.getDebugLoc())},
      item.ir.getInt64(0), item.ir.getInt64(0));
}

// Without this, a lane that skips a collective in one round would run on, and in its next round join the
// lanes that still wait there.
void meetAtEachRound(WorkItem& item) {
  const DominatorTree dominators(item.function);
  const LoopInfo loops(dominators);
  SetVector<BasicBlock*> heads;
  for (const CallInst* marker : item.callsOf(kSuspendMarker)) {
    if (item.collectiveOf(*marker).needsAll) continue;
    for (const Loop* loop = loops.getLoopFor(marker->getParent()); loop != nullptr;
         loop = loop->getParentLoop()) {
      SmallVector<BasicBlock*> latches;
      loop->getLoopLatches(latches);
      if (!all_of(latches,
                  [&](const BasicBlock* latch) { return dominators.dominates(marker->getParent(), latch); }))
        heads.insert(loop->getHeader());
    }
  }
  for (BasicBlock* head : heads) addMeeting(item, *head->getFirstNonPHI());
}

// What a work-item may have read and written since it last suspended.
struct Unshared {
  std::set<Object> read;
  std::set<Object> written;

  void add(const SharedAccess& access) {
    (access.writes ? written : read).insert(access.objects.begin(), access.objects.end());
  }
  [[nodiscard]] bool meets(const SharedAccess& access) const {
    return any_of(access.objects, [&](Object object) {
      return written.contains(object) || (access.writes && read.contains(object));
    });
  }
  [[nodiscard]] bool hasRead(const SharedAccess& access) const {
    return any_of(access.objects, [&](Object object) { return read.contains(object); });
  }
  // Returns whether it has grown.
  bool include(const Unshared& other) {
    const size_t before = read.size() + written.size();
    read.insert(other.read.begin(), other.read.end());
    written.insert(other.written.begin(), other.written.end());
    return read.size() + written.size() > before;
  }
};

class LockStep {
 public:
  explicit LockStep(WorkItem& item) : item_(item) {
    for (Instruction* instruction : instructionsOf(item.function)) {
      for (SharedAccess& access : accessesOf(*instruction)) {
        if (!findObjects(item, access)) continue;
        accesses_.emplace(instruction, access);
        for (const Object object : access.objects)
          (access.writes ? stores_ : loads_)[object].insert(access.pointer);
      }
    }
    const ReversePostOrderTraversal<Function*> blocks(&item.function);
    for (bool hasGrown = true; std::exchange(hasGrown, false);) {
      for (BasicBlock* block : blocks) {
        const Unshared atEnd = walk(*block, [](auto&&...) { return false; });
        for (BasicBlock* next : successors(block)) hasGrown |= atStart_[next].include(atEnd);
      }
    }
  }

  // The signs: it asks for its lane, or reads local memory that it has written elsewhere since the last
  // barrier.
  bool isReliedOn() {
    bool readsWritten = false;
    for (BasicBlock& block : item_.function) {
      walk(block, [&](Instruction& /*at*/, const SharedAccess& access, const Unshared& before) {
        readsWritten |= access.isLocal && !access.writes && before.meets(access) &&
                        any_of(access.objects,
                               [&](Object object) { return stores_[object] != std::set{access.pointer}; });
        return false;
      });
    }
    return readsWritten || item_.asksForLane;
  }

  void addBarriers() {
    for (BasicBlock& block : item_.function) {
      walk(block, [&](Instruction& at, const SharedAccess& access, const Unshared& before) {
        // The order of writes shows only in memory that the kernel also reads. Atomics are right in any
        // order.
        const bool isNeeded = before.meets(access) && (!access.isAtomic || before.hasRead(access)) &&
                              any_of(access.objects, [&](Object object) { return loads_.contains(object); });
        if (isNeeded) addMeeting(item_, at);
        return isNeeded;
      });
    }
  }

 private:
  // `visit` returns whether it has put a barrier before the access.
  template <typename Visit>
  Unshared walk(BasicBlock& block, Visit visit) {
    Unshared unshared = atStart_[&block];
    for (Instruction& instruction : block) {
      if (asCallOf(&instruction, kSuspendMarker) != nullptr) unshared = {};
      const auto own = make_range(accesses_.equal_range(&instruction));
      if (any_of(own, [&](const auto& entry) { return visit(instruction, entry.second, unshared); }))
        unshared = {};
      for (const auto& entry : own) unshared.add(entry.second);
    }
    return unshared;
  }

  WorkItem& item_;
  std::multimap<const Instruction*, SharedAccess> accesses_;
  // The pointers through which each object is read, and written.
  std::map<Object, std::set<const Value*>> loads_;
  std::map<Object, std::set<const Value*>> stores_;
  std::map<const BasicBlock*, Unshared> atStart_;
};

}  // namespace

void keepLanesInStep(WorkItem& item) {
  LockStep lanes(item);
  if (lanes.isReliedOn()) lanes.addBarriers();
  meetAtEachRound(item);
}

}  // namespace zesim::sim::jit
