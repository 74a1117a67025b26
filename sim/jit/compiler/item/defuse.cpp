#include <llvm/IR/IntrinsicInst.h>

#include "sim/jit/compiler/item/passes.h"

namespace zesim::sim::jit {
namespace {

using namespace llvm;

// OpenCL leaves the result open, but allows no trap.
void defuseDivision(IRBuilder<>& ir, Instruction& division, bool isSigned) {
  Type* type = division.getType();
  Value* dividend = ir.CreateFreeze(division.getOperand(0));
  Value* divisor = ir.CreateFreeze(division.getOperand(1));
  Value* traps = ir.CreateIsNull(divisor);
  if (isSigned) {
    Value* lowest = ConstantInt::get(type, APInt::getSignedMinValue(type->getScalarSizeInBits()));
    traps = ir.CreateOr(traps, ir.CreateAnd(ir.CreateICmpEQ(dividend, lowest),
                                            ir.CreateICmpEQ(divisor, Constant::getAllOnesValue(type))));
  }
  division.setOperand(0, dividend);
  division.setOperand(1, ir.CreateSelect(traps, ConstantInt::get(type, 1), divisor));
}

void wrapOperand(IRBuilder<>& ir, Instruction& instruction, unsigned index, uint64_t count) {
  Value* operand = instruction.getOperand(index);
  instruction.setOperand(index, ir.CreateURem(operand, ConstantInt::get(operand->getType(), count)));
}

void callTrap(IRBuilder<>& ir) {
  ir.CreateCall(ir.GetInsertBlock()->getModule()->getOrInsertFunction(kTrapSymbol, ir.getVoidTy()));
}

// Returns true if the call is no longer needed.
bool defuseIntrinsic(IRBuilder<>& ir, IntrinsicInst& call) {
  const Intrinsic::ID id = call.getIntrinsicID();
  if (id == Intrinsic::abs || id == Intrinsic::ctlz || id == Intrinsic::cttz)
    call.setArgOperand(1, ir.getFalse());
  if (id == Intrinsic::trap || id == Intrinsic::debugtrap) callTrap(ir);
  const bool isHint = call.isAssumeLikeIntrinsic();
  if (isHint && !call.getType()->isVoidTy()) {
    const bool passesOn = call.arg_size() > 0 && call.getArgOperand(0)->getType() == call.getType();
    call.replaceAllUsesWith(passesOn ? call.getArgOperand(0) : Constant::getNullValue(call.getType()));
  }
  return isHint || id == Intrinsic::trap || id == Intrinsic::debugtrap;
}

void dropPromises(Instruction& instruction) {
  instruction.dropPoisonGeneratingFlags();
  instruction.dropUnknownNonDebugMetadata(LLVMContext::MD_loop);
  if (isa<FPMathOperator>(instruction)) instruction.copyFastMathFlags(FastMathFlags());
  for (Use& operand : instruction.operands()) {
    if (isa<UndefValue>(operand)) operand = Constant::getNullValue(operand->getType());
  }
}

// Of the attributes, only this one changes what a call means.
AttributeList onlyByValue(LLVMContext& context, const AttributeList& attributes, unsigned count) {
  AttributeList kept;
  for (unsigned i = 0; i < count; ++i) {
    if (attributes.hasParamAttr(i, Attribute::ByVal))
      kept = kept.addParamAttribute(context, {i}, attributes.getParamAttr(i, Attribute::ByVal));
  }
  return kept;
}

void markUndefinedEdges(PHINode& phi) {
  IRBuilder<> ir(phi.getFunction()->front().getTerminator());
  Value* unwritten = nullptr;
  for (Use& incoming : phi.incoming_values()) {
    if (!isa<UndefValue>(incoming)) continue;
    if (unwritten == nullptr) unwritten = ir.CreateLoad(phi.getType(), unwrittenSource(ir, ""));
    incoming = unwritten;
  }
}

void defuseInstruction(Instruction& instruction, bool marksUnwritten) {
  IRBuilder<> ir(&instruction);
  if (auto* phi = dyn_cast<PHINode>(&instruction); phi != nullptr && marksUnwritten) markUndefinedEdges(*phi);
  dropPromises(instruction);
  const unsigned opcode = instruction.getOpcode();
  if (instruction.isIntDivRem()) {
    defuseDivision(ir, instruction, opcode == Instruction::SDiv || opcode == Instruction::SRem);
  } else if (instruction.isShift()) {
    wrapOperand(ir, instruction, 1, instruction.getType()->getScalarSizeInBits());
  } else if (isa<ExtractElementInst, InsertElementInst>(instruction)) {
    wrapOperand(ir, instruction, instruction.getNumOperands() - 1,
                cast<FixedVectorType>(instruction.getOperand(0)->getType())->getNumElements());
  } else if (isa<FPToSIInst, FPToUIInst>(instruction)) {
    Value* from = instruction.getOperand(0);
    instruction.replaceAllUsesWith(
        ir.CreateIntrinsic(isa<FPToSIInst>(instruction) ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat,
                           {instruction.getType(), from->getType()}, {from}));
  } else if (isa<UnreachableInst>(instruction)) {
    callTrap(ir);
  } else if (auto* slot = dyn_cast<AllocaInst>(&instruction)) {
    simulated(isa<ConstantInt>(slot->getArraySize()), "A private array has a length that is not constant.");
    simulated(slot->getAlign() <= kWidestAlignment, "A private variable is aligned to more than {} bytes.",
              kWidestAlignment);
    ir.SetInsertPoint(slot->getNextNode());
    const uint64_t bytes = bytesOfSlot(*slot);
    marksUnwritten ? ir.CreateMemCpy(slot, slot->getAlign(), unwrittenSource(ir, slot->getName()),
                                     slot->getAlign(), bytes)
                   : ir.CreateMemSet(slot, ir.getInt8(0), bytes, slot->getAlign());
  } else if (auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction)) {
    if (defuseIntrinsic(ir, *intrinsic)) intrinsic->eraseFromParent();
  } else if (auto* call = dyn_cast<CallInst>(&instruction)) {
    call->setCallingConv(CallingConv::C);
    call->setTailCall(false);
    call->setAttributes(onlyByValue(ir.getContext(), call->getAttributes(), call->arg_size()));
  }
}

}  // namespace

void defuse(Function& function, bool marksUnwritten) {
  if (function.isIntrinsic()) return;
  function.setCallingConv(CallingConv::C);
  function.setAttributes(onlyByValue(function.getContext(), function.getAttributes(), function.arg_size()));
  for (Instruction* instruction : instructionsOf(function)) defuseInstruction(*instruction, marksUnwritten);
}

}  // namespace zesim::sim::jit
