#pragma once

#include <llvm/IR/Module.h>

#include <span>

namespace zesim::sim::jit {

// Translates SPIR-V 1.0 to 1.6 of the Kernel model, and verifies the result. Throws Problem::BadModel.
// An instruction that LLVM lacks becomes a call of __spirv_NAME, or for OpenCL.std of __spirv_ocl_NAME.
// `number` tells the module apart from those that it will be linked with.
std::unique_ptr<llvm::Module> readSpirv(std::span<const std::byte> spirv, llvm::LLVMContext& context,
                                        const llvm::DataLayout& layout, size_t number = 0);

// What it says of a function, in attributes.
inline constexpr const char* kKernelName = "zesim-kernel";
inline constexpr const char* kImported = "zesim-imported";
inline constexpr const char* kObstacle = "zesim-obstacle";  // why it is not simulated
inline constexpr const char* kSubGroupSize = "zesim-sub-group-size";
inline constexpr std::array<const char*, 3> kGroupSize = {"zesim-size-x", "zesim-size-y", "zesim-size-z"};
// And of a variable.
inline constexpr const char* kVariableName = "zesim-name";
inline constexpr const char* kHostName = "zesim-host-name";

// What the name of a built-in function starts with, before it is mangled.
inline constexpr llvm::StringLiteral kBuiltInFunction = "__spirv_";
// A built-in variable is an import of this name, followed by the built-in's number.
inline constexpr llvm::StringLiteral kBuiltInVariable = "zesim.builtin.";

// SPIR's address spaces. On x86-64 they are all one.
enum AddressSpace : unsigned { kPrivateSpace, kGlobalSpace, kConstantSpace, kLocalSpace, kGenericSpace };

// A cooperative matrix is a vector with room for a work-item's share in a sub-group of this size. The calls
// that take or give one have its rows and columns as further operands.
inline constexpr unsigned kFewestMatrixLanes = 8;
// In the mask of their product, what says that 16-bit integers stand for bf16.
inline constexpr uint32_t kBf16Factors = 0x40;
inline constexpr uint32_t kBf16Addend = 0x80;
inline constexpr uint32_t kBf16Result = 0x100;

}  // namespace zesim::sim::jit
