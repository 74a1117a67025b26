// Where LLVM's releases differ. 15, 19 and 22 are tested.
#pragma once

#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace zesim::sim::jit {

inline void useOpaquePointers([[maybe_unused]] llvm::LLVMContext& context) {
#if LLVM_VERSION_MAJOR < 17
  context.setOpaquePointers(true);
#endif
}

#if LLVM_VERSION_MAJOR < 18
inline constexpr auto kObjectFile = llvm::CGFT_ObjectFile;
#else
inline constexpr auto kObjectFile = llvm::CodeGenFileType::ObjectFile;
#endif

inline uint64_t alignmentOf(const llvm::object::SectionRef& section) {
#if LLVM_VERSION_MAJOR < 16
  return section.getAlignment();
#else
  return section.getAlignment().value();
#endif
}

#if LLVM_VERSION_MAJOR < 18
inline constexpr auto kQuickestCodeGeneration = llvm::CodeGenOpt::None;
#else
inline constexpr auto kQuickestCodeGeneration = llvm::CodeGenOptLevel::None;
#endif

inline void endCoroutine(llvm::IRBuilder<>& ir, llvm::Value* handle) {
#if LLVM_VERSION_MAJOR < 18
  ir.CreateIntrinsic(llvm::Intrinsic::coro_end, {}, {handle, ir.getFalse()});
#else
  ir.CreateIntrinsic(llvm::Intrinsic::coro_end, {},
                     {handle, ir.getFalse(), llvm::ConstantTokenNone::get(ir.getContext())});
#endif
}

inline llvm::InlineResult inlineWithoutLifetimes(llvm::CallBase& call, llvm::InlineFunctionInfo& inlined) {
#if LLVM_VERSION_MAJOR < 16
  return InlineFunction(call, inlined, nullptr, false);
#else
  return InlineFunction(call, inlined, false, nullptr, false);
#endif
}

inline bool mayBeCaptured(const llvm::Value* pointer) {
#if LLVM_VERSION_MAJOR < 21
  return PointerMayBeCaptured(pointer, true, true, UINT_MAX);
#else
  return PointerMayBeCaptured(pointer, true, UINT_MAX);
#endif
}

// In the form that modules take.
inline auto tripleOf(const llvm::TargetMachine& processor) {
#if LLVM_VERSION_MAJOR < 21
  return processor.getTargetTriple().str();
#else
  return processor.getTargetTriple();
#endif
}

// Promotes stack slots to registers and tidies up, and leaves every other access as it is.
#if LLVM_VERSION_MAJOR < 16
inline constexpr const char* kPromotion = "sroa,early-cse,sroa,instsimplify";
#else
inline constexpr const char* kPromotion = "sroa<modify-cfg>,early-cse,sroa<modify-cfg>,instsimplify";
#endif

}  // namespace zesim::sim::jit
