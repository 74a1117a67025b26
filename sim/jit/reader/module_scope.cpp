#include "sim/jit/reader/module_scope.h"

#include "sim/jit/common/machine.h"

namespace zesim::sim::jit {

void valid(bool condition, const char* otherwise) {
  if (!condition) fail(Problem::BadModel, "{}", otherwise);
}

void ModuleScope::note(const Words& instruction) {
  const Opcode opcode = describeOpcode(instruction.op);
  isInFunctions_ |= instruction.op == spv::OpFunction;
  if (opcode.name.empty() && !isInFunctions_) unknownOpcode_ = instruction.op;
  if (opcode.hasResult)
    valid(definitions_.emplace(instruction[opcode.hasType ? 1 : 0], instruction).second,
          "Its result is defined twice.");
  if (instruction.op == spv::OpName) names_.insert_or_assign(instruction[0], instruction);
  if (instruction.op == spv::OpDecorate || instruction.op == spv::OpDecorateId ||
      instruction.op == spv::OpDecorateString)
    decorations_[instruction[0]].push_back(instruction);
  if (instruction.op != spv::OpGroupDecorate) return;
  constexpr size_t kMostInGroup = 64;
  const std::vector<Words> group = decorations_[instruction[0]];
  valid(group.size() <= kMostInGroup, "The group has too many decorations.");
  for (const Id target : instruction.from(1).operands)
    std::ranges::copy(group, std::back_inserter(decorations_[target]));
}

void ModuleScope::refuseIfNotSimulated(Id id) const {
  if (const auto found = obstacles_.find(id); found != obstacles_.end())
    fail(Problem::NotSimulated, "{}", found->second);
  if (unknownOpcode_ && !definitions_.contains(id))
    fail(Problem::NotSimulated, "It uses {}.", titleOfOpcode(*unknownOpcode_));
}

const SpirvType& ModuleScope::type(Id id) const {
  if (const auto found = types_.find(id); found != types_.end()) return found->second;
  refuseIfNotSimulated(id);
  fail(Problem::BadModel, "%{} is not a type.", id);
}

llvm::Type* ModuleScope::sizedType(Id id) const {
  valid(type(id).type->isSized(), "A type has no size.");
  return type(id).type;
}

const Words& ModuleScope::definition(Id id) const {
  if (const auto found = definitions_.find(id); found != definitions_.end()) return found->second;
  refuseIfNotSimulated(id);
  fail(Problem::BadModel, "%{} is not defined.", id);
}

const SpirvType& ModuleScope::typeOf(Id value) const {
  const Words& instruction = definition(value);
  valid(describeOpcode(instruction.op).hasType, "An operand is not a value.");
  return type(instruction[0]);
}

llvm::Type* ModuleScope::pointeeOf(const SpirvType& pointer) const {
  valid(pointer.pointee != 0, "An operand is not a pointer to a known type.");
  return sizedType(pointer.pointee);
}

llvm::Constant* ModuleScope::findConstant(Id id) const {
  if (const auto found = constants_.find(id); found != constants_.end()) return found->second;
  refuseIfNotSimulated(id);
  return nullptr;
}

llvm::Constant* ModuleScope::constant(Id id) const {
  llvm::Constant* found = findConstant(id);
  valid(found != nullptr, "An operand is not a constant.");
  return found;
}

uint64_t ModuleScope::number(Id id) const {
  const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(constant(id));
  valid(integer != nullptr, "An operand is not a constant integer.");
  return integer->getLimitedValue();
}

std::string ModuleScope::name(Id id) const {
  const auto found = names_.find(id);
  return found == names_.end() ? "" : found->second.text(1);
}

std::vector<Words> ModuleScope::decorations(Id id, uint32_t which) const {
  std::vector<Words> all;
  if (const auto found = decorations_.find(id); found != decorations_.end()) {
    for (const Words& each : found->second) {
      if (each[1] == which) all.push_back(each.from(2));
    }
  }
  return all;
}

std::optional<Words> ModuleScope::decoration(Id id, uint32_t which) const {
  const std::vector<Words> all = decorations(id, which);
  return all.empty() ? std::nullopt : std::optional(all.front());
}

llvm::Align alignmentFrom(uint64_t bytes) {
  valid(llvm::isPowerOf2_64(bytes) && bytes <= INT32_MAX, "An alignment is not a power of two.");
  return llvm::Align(bytes);
}

llvm::Align ModuleScope::alignmentOf(Id variable, llvm::Type* type) const {
  if (const auto bytes = decoration(variable, spv::DecorationAlignment)) return alignmentFrom((*bytes)[0]);
  if (const auto id = decoration(variable, spv::DecorationAlignmentId))
    return alignmentFrom(number((*id)[0]));
  // Longer vectors, as matrices are here, need no more than OpenCL's longest.
  return std::min(module.getDataLayout().getABITypeAlign(type), llvm::Align(kWidestAlignment));
}

}  // namespace zesim::sim::jit
