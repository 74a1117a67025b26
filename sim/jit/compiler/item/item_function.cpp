#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "sim/jit/compiler/item/llvm_version.h"
#include "sim/jit/compiler/item/passes.h"

namespace zesim::sim::jit {
namespace {

using namespace llvm;

Value* readPointer(WorkItem& item, uint32_t index, Type* type) {
  const size_t region = offsetof(GroupState, regions) + index * sizeof(Region);
  Value* address = item.field(offsetof(GroupState, arguments) + item.description.parameters[index].offset);
  return item.ir.CreateIntToPtr(item.withOrigin(address, index, item.field(region + offsetof(Region, start)),
                                                item.field(region + offsetof(Region, span))),
                                type);
}

// Writes the pointers of a value's copy again, each with an origin of its own, so that it can have a view.
void traceEmbedded(WorkItem& item, uint32_t holder, AllocaInst& copy, Type* type, uint32_t offset) {
  std::vector<Parameter>& parameters = item.description.parameters;
  const DataLayout& layout = item.layout();
  if (auto* record = dyn_cast<StructType>(type)) {
    for (unsigned i = 0; i < record->getNumElements(); ++i)
      traceEmbedded(item, holder, copy, record->getElementType(i),
                    offset + layout.getStructLayout(record)->getElementOffset(i));
  } else if (auto* array = dyn_cast<ArrayType>(type);
             array != nullptr && layout.getTypeAllocSize(array) > 0) {
    for (uint64_t i = 0; i < array->getNumElements(); ++i)
      traceEmbedded(item, holder, copy, array->getElementType(),
                    offset + i * layout.getTypeAllocSize(array->getElementType()));
  } else if (type->isPointerTy() && type->getPointerAddressSpace() != kLocalSpace &&
             parameters.size() < kMostArguments &&
             (parameters[holder].offset + offset) % sizeof(uint64_t) == 0 &&
             copy.getAlign() >= sizeof(uint64_t)) {
    parameters.push_back({.kind = Parameter::Kind::Embedded,
                          .offset = parameters[holder].offset + offset,
                          .bytes = sizeof(uint64_t),
                          .holder = holder});
    item.ir.CreateStore(readPointer(item, parameters.size() - 1, type), atOffset(item.ir, &copy, offset));
  }
}

Value* readArgument(WorkItem& item, const Argument& parameter) {
  IRBuilder<>& ir = item.ir;
  Type* type = passedTypeOf(parameter);
  const uint32_t index = parameter.getArgNo();
  if (type->isPointerTy()) return readPointer(item, index, type);
  const Parameter& place = item.description.parameters[index];
  Value* address = item.addressOfField(offsetof(GroupState, arguments) + place.offset);
  if (!parameter.hasByValAttr()) {
    LoadInst* value = ir.CreateLoad(type, address);
    value->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(ir.getContext(), {}));
    return value;
  }
  AllocaInst* copy = ir.CreateAlloca(type, nullptr, parameter.getName());
  ir.CreateMemCpy(copy, copy->getAlign(), address, item.layout().getABITypeAlign(type), place.bytes);
  traceEmbedded(item, index, *copy, type, 0);
  return ir.CreateAddrSpaceCast(copy, parameter.getType());
}

void inlineAll(CallInst& root) {
  constexpr int kDeepest = 200;
  std::vector<std::pair<CallBase*, std::vector<const Function*>>> pending = {{&root, {}}};
  while (!pending.empty()) {
    auto [call, callers] = std::move(pending.back());
    pending.pop_back();
    const Function* callee = call->getCalledFunction();
    simulated(callee != nullptr, "It calls a function through a pointer, or has inline assembly.");
    if (callee->isDeclaration()) continue;
    simulated(!is_contained(callers, callee) && callers.size() < kDeepest, "The function '{}' is recursive.",
              callee->getName().str());
    callers.push_back(callee);
    InlineFunctionInfo inlined;
    const InlineResult result = inlineWithoutLifetimes(*call, inlined);
    simulated(result.isSuccess(), "The function '{}' cannot be inlined.", callee->getName().str());
    for (CallBase* next : inlined.InlinedCallSites) pending.emplace_back(next, callers);
  }
}

}  // namespace

Function& makeItemFunction(Function& kernel, KernelDescription& description) {
  IRBuilder<> types(kernel.getContext());
  Type* id = types.getInt32Ty();
  Function& function = *Function::Create(
      FunctionType::get(types.getVoidTy(), {types.getPtrTy(), types.getPtrTy(), id, id, id}, false),
      Function::InternalLinkage, "zesim.item", kernel.getParent());
  function.addFnAttr(Attribute::NullPointerIsValid);
  function.setDoesNotThrow();
  function.addDereferenceableParamAttr(0, sizeof(GroupState));
  function.addParamAttr(0, Attribute::getWithAlignment(kernel.getContext(), Align(kWidestAlignment)));

  WorkItem item(function, description);
  item.ir.SetInsertPoint(BasicBlock::Create(kernel.getContext(), "", &function));
  std::vector<Value*> arguments;
  for (const Argument& parameter : kernel.args()) arguments.push_back(readArgument(item, parameter));
  CallInst* call = item.ir.CreateCall(&kernel, arguments);
  item.ir.CreateRetVoid();
  inlineAll(*call);
  removeUnreachableBlocks(function);
  // Every stack slot has a constant size, so each can be made once, at the start.
  for (Instruction* each : instructionsOf(function)) {
    if (isa<AllocaInst>(each) && each != &function.front().front())
      each->moveBefore(&function.front().front());
  }
  return function;
}

}  // namespace zesim::sim::jit
