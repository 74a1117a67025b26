#include "sim/jit/reader/body.h"

#include "sim/jit/reader/operations.h"

namespace zesim::sim::jit {
namespace {

using namespace llvm;

class BodyReader {
 public:
  BodyReader(ModuleScope& scope, SourceLines& lines, Function& function)
      : scope_(scope), lines_(lines), function_(function), ir_(function.getContext()) {}
  BodyReader(const BodyReader&) = delete;
  BodyReader& operator=(const BodyReader&) = delete;
  ~BodyReader() {
    for (const auto& [id, standIn] : standIns_)
      standIn->replaceAllUsesWith(Constant::getNullValue(standIn->getType()));
  }

  void read(std::span<const Words> instructions) {
    for (const Words& each : instructions) {
      if (each.op == spv::OpLabel) blocks_[each[0]] = BasicBlock::Create(ir_.getContext(), "", &function_);
    }
    for (const Words& each : instructions) blaming(each, [&] { translate(each); });
    for (const auto& entry : phis_) blaming(entry.second, [&] { complete(*entry.first, entry.second); });
    blaming(instructions.back(), [&] { valid(standIns_.empty(), "The function uses a value of another."); });
  }

 private:
  // Blocks may come in any order, so a value may be used before it is defined.
  Value* valueOf(Id id) {
    if (const auto found = values_.find(id); found != values_.end()) return found->second;
    if (Constant* global = scope_.findConstant(id)) {
      valid(!isa<Function>(global), "A function is used as a value.");
      return global;
    }
    Type* type = scope_.typeOf(id).type;
    valid(type->isSized(), "An operand is not a value.");
    std::unique_ptr<Argument>& standIn = standIns_[id];
    if (!standIn) standIn = std::make_unique<Argument>(type);
    return standIn.get();
  }

  void define(Id id, Value* value) {
    valid(!standIns_.contains(id) || standIns_[id].get() != value, "A value is its own copy.");
    values_[id] = value;
    if (isa<AllocaInst>(value) && !value->hasName()) value->setName(scope_.name(id));
    if (const auto standIn = standIns_.extract(id)) standIn.mapped()->replaceAllUsesWith(value);
  }

  BasicBlock* block(Id label) const {
    const auto found = blocks_.find(label);
    valid(found != blocks_.end(), "A label is not one of this function.");
    return found->second;
  }

  // LLVM wants one entry for each edge, and SPIR-V has one for each block.
  void complete(PHINode& phi, const Words& instruction) {
    DenseMap<BasicBlock*, Id> incoming;
    for (size_t i = 2; i < instruction.size(); i += 2) incoming[block(instruction[i + 1])] = instruction[i];
    for (BasicBlock* from : predecessors(phi.getParent())) {
      valid(incoming.count(from) > 0, "It has no value for one of the blocks before it.");
      Value* value = valueOf(incoming[from]);
      valid(value->getType() == phi.getType(), "An operand has the wrong type.");
      // That is what an optimiser leaves of a variable that was never written.
      const bool isUndefined = scope_.definition(incoming[from]).op == spv::OpUndef;
      phi.addIncoming(isUndefined ? UndefValue::get(phi.getType()) : value, from);
    }
  }

  void branchByValue(const Words& instruction) {
    Value* selector = valueOf(instruction[0]);
    valid(selector->getType()->isIntegerTy() && selector->getType()->getIntegerBitWidth() <= 64,
          "The selector is not an integer.");
    const unsigned bits = selector->getType()->getIntegerBitWidth();
    const size_t width = bits > 32 ? 2 : 1;
    SwitchInst* choice = ir_.CreateSwitch(selector, block(instruction[1]));
    for (size_t i = 2; i < instruction.size(); i += width + 1) {
      const uint64_t number = instruction[i] | (width == 2 ? uint64_t{instruction[i + 1]} << 32U : 0);
      choice->addCase(ir_.getInt(APInt(64, number).zextOrTrunc(bits)), block(instruction[i + width]));
    }
  }

  // Returns false for an instruction of another kind.
  bool translateFlow(const Words& instruction) {
    switch (instruction.op) {
      case spv::OpBranch:
        return ir_.CreateBr(block(instruction[0])), true;
      case spv::OpBranchConditional:
        return ir_.CreateCondBr(valueOf(instruction[0]), block(instruction[1]), block(instruction[2])), true;
      case spv::OpSwitch:
        return branchByValue(instruction), true;
      case spv::OpReturn:
        return ir_.CreateRetVoid(), true;
      case spv::OpReturnValue:
        return ir_.CreateRet(valueOf(instruction[0])), true;
      case spv::OpUnreachable:
        return ir_.CreateUnreachable(), true;
      case spv::OpPhi:
        phis_.emplace_back(ir_.CreatePHI(scope_.sizedType(instruction[0]), 2), instruction);
        return define(instruction[1], phis_.back().first), true;
      default:
        return false;
    }
  }

  void translate(const Words& instruction) {
    DebugLoc location = ir_.getCurrentDebugLocation();
    if (lines_.follow(instruction, function_, location)) return ir_.SetCurrentDebugLocation(location);
    switch (instruction.op) {
      case spv::OpFunction:
      case spv::OpFunctionEnd:
      case spv::OpNop:
      case spv::OpSourceExtension:
      case spv::OpLoopMerge:
      case spv::OpSelectionMerge:
      case spv::OpLoopControlINTEL:
        return;
      case spv::OpFunctionParameter:
        valid(ir_.GetInsertBlock() == nullptr, "It comes after the first block.");
        return define(instruction[1], function_.getArg(nextParameter_++));
      case spv::OpLabel:
        ir_.SetInsertPoint(block(instruction[0]));
        return ir_.SetCurrentDebugLocation({});
      default:
        break;
    }
    valid(ir_.GetInsertBlock() != nullptr && ir_.GetInsertBlock()->getTerminator() == nullptr,
          "It lies in no block.");
    if (translateFlow(instruction)) return;
    if (Value* result = translateOperation(
            scope_, ir_, [this](Id id) { return valueOf(id); }, instruction))
      define(instruction[1], result);
  }

  ModuleScope& scope_;
  SourceLines& lines_;
  Function& function_;
  Builder ir_;
  unsigned nextParameter_ = 0;
  std::unordered_map<Id, BasicBlock*> blocks_;
  std::unordered_map<Id, WeakTrackingVH> values_;
  std::unordered_map<Id, std::unique_ptr<Argument>> standIns_;
  std::vector<std::pair<PHINode*, Words>> phis_;
};

}  // namespace

void blaming(const Words& instruction, function_ref<void()> read) try {
  read();
} catch (const sim::Error& error) {
  if (error.problem() != Problem::BadModel) throw;
  const Opcode opcode = describeOpcode(instruction.op);
  const size_t result = opcode.hasType ? 1 : 0;
  fail(Problem::BadModel, "The SPIR-V is invalid, at {}{}: {}", titleOfOpcode(instruction.op),
       opcode.hasResult && result < instruction.size() ? fmt::format(" %{}", instruction[result]) : "",
       error.what());
}

void readBody(ModuleScope& scope, SourceLines& lines, Function& function,
              std::span<const Words> instructions) try {
  BodyReader(scope, lines, function).read(instructions);
  SourceLines::finish(function);
} catch (const sim::Error& error) {
  if (error.problem() != Problem::NotSimulated) throw;
  function.dropAllReferences();
  Builder(BasicBlock::Create(function.getContext(), "", &function)).CreateUnreachable();
  if (!function.hasFnAttribute(kObstacle)) function.addFnAttr(kObstacle, error.what());
}

}  // namespace zesim::sim::jit
