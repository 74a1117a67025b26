#include "sim/jit/compiler/item/work_item.h"

namespace zesim::sim::jit {

Value* WorkItem::field(Value* offset) {
  llvm::LoadInst* load =
      ir.CreateLoad(ir.getInt64Ty(), ir.CreateInBoundsGEP(ir.getInt8Ty(), group(), offset));
  load->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(ir.getContext(), {}));
  return load;
}

Value* WorkItem::flatten(Value* x, Value* y, Value* z) {
  constexpr size_t kSize = offsetof(GroupState, groupSize);
  return ir.CreateAdd(x, ir.CreateMul(along(kSize, 0), ir.CreateAdd(y, ir.CreateMul(along(kSize, 1), z))));
}

Value* WorkItem::itemsPerGroup() {
  return flatten(ir.getInt64(0), ir.getInt64(0), along(offsetof(GroupState, groupSize), 2));
}

Value* WorkItem::itemsInSubGroup() {
  return ir.CreateBinaryIntrinsic(llvm::Intrinsic::umin, ir.getInt64(lanes()),
                                  ir.CreateSub(itemsPerGroup(), ir.CreateSub(localIndex(), lane())));
}

Value* WorkItem::withOrigin(Value* address, uint32_t origin, Value* start, Value* span) {
  return call(kOriginMarker, ir.getInt64Ty(), {address, ir.getInt32(origin), start, span});
}

Value* WorkItem::suspend(Collective collective, Value* value, Value* operand) {
  description.collectives.push_back(std::move(collective));
  return call(kSuspendMarker, ir.getInt64Ty(),
              {ir.getInt64(description.collectives.size() - 1), value, operand, ir.getInt64(0)});
}

Collective& WorkItem::collectiveOf(const llvm::CallInst& suspendMarker) const {
  return description
      .collectives[llvm::cast<llvm::ConstantInt>(suspendMarker.getArgOperand(0))->getZExtValue()];
}

llvm::CallInst* WorkItem::call(const std::string& name, llvm::Type* result,
                               llvm::ArrayRef<Value*> arguments) {
  std::vector<llvm::Type*> types;
  for (const Value* argument : arguments) types.push_back(argument->getType());
  llvm::CallInst* made = ir.CreateCall(
      function.getParent()->getOrInsertFunction(name, llvm::FunctionType::get(result, types, false)),
      arguments);
  made->setDoesNotThrow();
  return made;
}

uint32_t WorkItem::addVariable(std::string_view kind, llvm::StringRef name, uint64_t bytes, bool isConstant) {
  description.variables.push_back(
      {fmt::format("{} variable{}", kind, name.empty() ? "" : " '" + name.str() + "'"), bytes, isConstant});
  return kFirstVariable + description.variables.size() - 1;
}

std::vector<llvm::CallInst*> WorkItem::callsOf(llvm::StringRef name) const {
  std::vector<llvm::CallInst*> calls;
  for (llvm::Instruction* each : instructionsOf(function)) {
    if (asCallOf(each, name) != nullptr) calls.push_back(llvm::cast<llvm::CallInst>(each));
  }
  return calls;
}

llvm::Instruction* asOwnAccess(llvm::Instruction* access) {
  access->setMetadata(kOwnAccess, llvm::MDNode::get(access->getContext(), {}));
  return access;
}

}  // namespace zesim::sim::jit
