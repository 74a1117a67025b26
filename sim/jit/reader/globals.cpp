#include "sim/jit/reader/globals.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Config/llvm-config.h>

#include "sim/jit/reader/operations.h"

namespace zesim::sim::jit {
namespace {

using namespace llvm;

AttributeList attributesOfIntrinsic(const Function& function) {
#if LLVM_VERSION_MAJOR < 21
  return Intrinsic::getAttributes(function.getContext(), function.getIntrinsicID());
#else
  return Intrinsic::getAttributes(function.getContext(), function.getIntrinsicID(),
                                  function.getFunctionType());
#endif
}

// The linker renames what is internal, but a name that is imported or exported has to stay as it is.
void giveName(const ModuleScope& scope, Id id, GlobalValue& global) {
  const auto linkage = scope.decoration(id, spv::DecorationLinkageAttributes);
  const std::string name = linkage ? linkage->text(0) : scope.name(id);
  const uint32_t kind = linkage ? (*linkage)[linkage->afterText(0)] : uint32_t{spv::LinkageTypeMax};
  global.setLinkage(!linkage                         ? GlobalValue::InternalLinkage
                    : kind <= spv::LinkageTypeImport ? GlobalValue::ExternalLinkage
                                                     : GlobalValue::WeakODRLinkage);
  const bool mayBeReserved = kind == spv::LinkageTypeImport &&
                             name.starts_with(isa<Function>(global) ? "llvm." : kBuiltInVariable.data());
  const bool isReserved =
      name.starts_with("llvm.") || name.starts_with("zesim.") || StringRef(name).contains(kBuiltInFunction);
  // A definition must not stand for a built-in, or for one of zesim's own functions.
  const std::string symbol =
      isReserved && !mayBeReserved && (kind != spv::LinkageTypeImport || name.starts_with("zesim."))
          ? "." + name
          : name;
  GlobalValue* other = scope.module.getNamedValue(symbol);
  if (other != nullptr && other->hasLocalLinkage() && linkage) {
    global.takeName(other);
    other->setName(symbol);
  } else {
    global.setName(symbol);
  }
}

bool isImported(const ModuleScope& scope, Id id) {
  const auto linkage = scope.decoration(id, spv::DecorationLinkageAttributes);
  return linkage && (*linkage)[linkage->afterText(0)] == spv::LinkageTypeImport;
}

Constant* makeVariable(ModuleScope& scope, const Words& instruction) {
  const Id id = instruction[1];
  const bool isUntyped = instruction.op == newer::OpUntypedVariableKHR;
  const SpirvType& pointer = scope.type(instruction[0]);
  Type* type = isUntyped ? scope.sizedType(instruction[3]) : scope.pointeeOf(pointer);
  const unsigned space = addressSpaceOf(instruction[2]);
  valid(pointer.type == PointerType::get(type->getContext(), space),
        "A variable's type is not a pointer into its storage class.");
  const size_t initial = isUntyped ? 4 : 3;
  Constant* value =
      initial < instruction.size() ? scope.constant(instruction[initial]) : Constant::getNullValue(type);
  valid(value->getType() == type, "A variable's initializer has the wrong type.");
  const auto builtIn = scope.decoration(id, spv::DecorationBuiltIn);
  const Align alignment = scope.alignmentOf(id, type);
  auto* variable = new GlobalVariable(
      scope.module, type, space == kConstantSpace || scope.decoration(id, spv::DecorationConstant),
      GlobalValue::ExternalLinkage, builtIn || isImported(scope, id) ? nullptr : value, "", nullptr,
      GlobalValue::NotThreadLocal, space);
  variable->setAlignment(alignment);
  if (builtIn) {
    variable->setName(fmt::format("{}{}.{}", kBuiltInVariable.data(), (*builtIn)[0], id));
    return variable;
  }
  giveName(scope, id, *variable);
  const auto linkage = scope.decoration(id, spv::DecorationLinkageAttributes);
  variable->addAttribute(kVariableName, linkage ? linkage->text(0) : scope.name(id));
  for (const uint32_t which : {newer::kFirstHostAccess, newer::kHostAccess}) {
    if (const auto access = scope.decoration(id, which)) variable->addAttribute(kHostName, access->text(1));
  }
  return variable;
}

Constant* makeNumber(Type* type, const Words& words) {
  valid(type->isIntegerTy() || type->isFloatingPointTy(), "A constant is not a number.");
  const unsigned bits = type->getScalarSizeInBits();
  APInt value(alignTo(bits, 32), 0);
  for (unsigned i = 0; i * 32 < bits; ++i) value.insertBits(words[i], i * 32, 32);
  value = value.zextOrTrunc(bits);
  return type->isIntegerTy() ? ConstantInt::get(type, value)
                             : ConstantFP::get(type, APFloat(type->getFltSemantics(), value));
}

Constant* makeComposite(const ModuleScope& scope, const SpirvType& whole, const Words& words) {
  std::vector<Constant*> members;
  for (const Id member : words.operands) members.push_back(scope.constant(member));
  if (whole.rows != 0) members.resize(whole.scalars, scope.constant(words[0]));
  Type* type = whole.type;
  valid(type->isVectorTy() || type->isAggregateType(), "A constant is not a composite.");
  valid(members.size() == countOfMembers(type), "A composite has the wrong number of members.");
  for (unsigned i = 0; i < members.size(); ++i)
    valid(members[i]->getType() == typeOfMember(type, i), "A member has the wrong type.");
  if (auto* record = dyn_cast<StructType>(type)) return ConstantStruct::get(record, members);
  return type->isArrayTy() ? ConstantArray::get(cast<ArrayType>(type), members)
                           : ConstantVector::get(members);
}

// Translated as in a function, and then folded.
Constant* computeConstant(ModuleScope& scope, const Words& instruction) {
  constexpr uint64_t kMostScalars = 65536;
  std::vector<uint32_t> operands = {instruction[0], instruction[1]};
  std::ranges::copy(instruction.from(3).operands, std::back_inserter(operands));
  valid(describeOpcode(instruction[2]).hasType && scope.sizedType(instruction[0]) != nullptr,
        "Its operation has no result.");
  const auto erase = [](Function* function) { function->eraseFromParent(); };
  Builder ir(scope.module.getContext());
  const std::unique_ptr<Function, decltype(erase)> scratch(Function::Create(
      FunctionType::get(ir.getVoidTy(), false), Function::InternalLinkage, "", scope.module));
  ir.SetInsertPoint(BasicBlock::Create(ir.getContext(), "", scratch.get()));
  const auto valueOf = [&](Id id) {
    require(scope.typeOf(id).scalars <= kMostScalars, Problem::NotSimulated,
            "It computes with a very large constant.");
    valid(!isa<Function>(scope.constant(id)), "A function is used as a value.");
    return scope.constant(id);
  };
  WeakTrackingVH result = translateOperation(scope, ir, valueOf, {instruction[2], operands});
  for (Instruction& each : scratch->front()) {
    Constant* folded = isa<CallInst, AllocaInst>(each) || each.mayReadOrWriteMemory()
                           ? nullptr
                           : ConstantFoldInstruction(&each, scope.module.getDataLayout());
    require(folded != nullptr, Problem::NotSimulated, "It computes a constant with {}.",
            titleOfOpcode(instruction[2]));
    each.replaceAllUsesWith(folded);
  }
  return cast<Constant>(result);
}

// Of a name that LLVM reserves, but that this release does not know in that form.
void disownIfUnknown(Function& function) {
  SmallVector<Type*> overloads;
  if (!function.isIntrinsic()) return;
  if (function.getIntrinsicID() != Intrinsic::not_intrinsic && !function.isTargetIntrinsic() &&
      Intrinsic::getIntrinsicSignature(&function, overloads)) {
    const std::string name = Intrinsic::getName(function.getIntrinsicID(), overloads, function.getParent(),
                                                function.getFunctionType());
    if (function.getParent()->getFunction(name) == nullptr) function.setName(name);
    if (function.getName() == name) return function.setAttributes(attributesOfIntrinsic(function));
  }
  function.setName("__builtin_" + function.getName().str());
}

}  // namespace

std::optional<Constant*> makeGlobal(ModuleScope& scope, const Words& instruction) {
  switch (instruction.op) {
    case spv::OpVariable:
    case newer::OpUntypedVariableKHR:
      return makeVariable(scope, instruction);
    case spv::OpConstantTrue:
    case spv::OpSpecConstantTrue:
      valid(scope.type(instruction[0]).type->isIntegerTy(1), "A constant is not a boolean.");
      return ConstantInt::getTrue(scope.module.getContext());
    case spv::OpConstantFalse:
    case spv::OpSpecConstantFalse:
    case spv::OpConstantNull:
    case spv::OpUndef:
      return Constant::getNullValue(scope.sizedType(instruction[0]));
    case spv::OpConstant:
    case spv::OpSpecConstant:
      return makeNumber(scope.type(instruction[0]).type, instruction.from(2));
    case spv::OpConstantComposite:
    case spv::OpSpecConstantComposite:
      std::ignore = scope.sizedType(instruction[0]);
      return makeComposite(scope, scope.type(instruction[0]), instruction.from(2));
    case spv::OpSpecConstantOp:
      return computeConstant(scope, instruction);
    default:
      return std::nullopt;
  }
}

Function* declareFunction(ModuleScope& scope, std::span<const Words> instructions) {
  const Id id = instructions[0][1];
  auto* type = dyn_cast<FunctionType>(scope.type(instructions[0][3]).type);
  valid(type != nullptr, "A function's type is not a function type.");
  std::vector<Id> parameters;
  for (const Words& each : instructions) {
    if (each.op == spv::OpLabel) break;
    if (each.op == spv::OpFunctionParameter) parameters.push_back(each[1]);
  }
  valid(parameters.size() == type->getNumParams(), "A function's parameters are not those of its type.");
  AttributeList attributes;
  for (unsigned i = 0; i < parameters.size(); ++i) {
    valid(scope.typeOf(parameters[i]).type == type->getParamType(i),
          "A function's parameters are not those of its type.");
    for (const Words& attribute : scope.decorations(parameters[i], spv::DecorationFuncParamAttr)) {
      if (attribute[0] == spv::FunctionParameterAttributeByVal)
        attributes = attributes.addParamAttribute(
            type->getContext(), {i},
            Attribute::getWithByValType(type->getContext(), scope.pointeeOf(scope.typeOf(parameters[i]))));
    }
  }
  const bool hasBody = std::ranges::count(instructions, spv::OpLabel, &Words::op) > 0;
  valid(hasBody != isImported(scope, id), "A function has either a body, or is imported.");
  Function* function = Function::Create(type, Function::ExternalLinkage, "", scope.module);
  function->setAttributes(attributes);
  for (Argument& parameter : function->args())
    parameter.setName(scope.name(parameters[parameter.getArgNo()]));
  giveName(scope, id, *function);
  disownIfUnknown(*function);
  if (!hasBody && !function->isIntrinsic()) function->addFnAttr(kImported);
  return function;
}

}  // namespace zesim::sim::jit
