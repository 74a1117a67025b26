#pragma once

#include <cstdint>
#include <spirv/unified1/spirv.hpp>
#include <string>

namespace zesim::sim::jit {

// What is newer than Debian 12's headers: X(name, opcode, whether it has a result type, and a result).
// clang-format off
#define ZESIM_NEWER_OPCODES(X) \
  X(TypeUntypedPointerKHR, 4417, false, true) \
  X(UntypedVariableKHR, 4418, true, true) \
  X(UntypedAccessChainKHR, 4419, true, true) \
  X(UntypedInBoundsAccessChainKHR, 4420, true, true) \
  X(UntypedPtrAccessChainKHR, 4423, true, true) \
  X(UntypedInBoundsPtrAccessChainKHR, 4424, true, true) \
  X(UntypedPrefetchKHR, 4426, false, false) \
  X(ExtInstWithForwardRefsKHR, 4433, true, true) \
  X(TypeCooperativeMatrixKHR, 4456, false, true) \
  X(CooperativeMatrixLoadKHR, 4457, true, true) \
  X(CooperativeMatrixStoreKHR, 4458, false, false) \
  X(CooperativeMatrixMulAddKHR, 4459, true, true) \
  X(CooperativeMatrixLengthKHR, 4460, true, true) \
  X(CompositeConstructContinuedINTEL, 6096, false, false) \
  X(ConvertFToBF16INTEL, 6116, true, true) \
  X(ConvertBF16ToFINTEL, 6117, true, true) \
  X(TypeJointMatrixINTEL, 6119, false, true) \
  X(ArithmeticFenceEXT, 6145, true, true) \
  X(TypeJointMatrixINTELv2, 6184, false, true) \
  X(CooperativeMatrixLoadCheckedINTEL, 6193, true, true) \
  X(CooperativeMatrixStoreCheckedINTEL, 6194, false, false) \
  X(CooperativeMatrixConstructCheckedINTEL, 6195, true, true) \
  X(SubgroupBlockPrefetchINTEL, 6221, false, false) \
  X(Subgroup2DBlockLoadINTEL, 6231, false, false) \
  X(Subgroup2DBlockLoadTransformINTEL, 6232, false, false) \
  X(Subgroup2DBlockLoadTransposeINTEL, 6233, false, false) \
  X(Subgroup2DBlockPrefetchINTEL, 6234, false, false) \
  X(Subgroup2DBlockStoreINTEL, 6235, false, false) \
  X(SubgroupMatrixMultiplyAccumulateINTEL, 6237, true, true) \
  X(RoundFToTF32INTEL, 6426, true, true) \
  X(CooperativeMatrixGetElementCoordINTEL, 6440, true, true) \
  X(CooperativeMatrixPrefetchINTEL, 6449, false, false)
// clang-format on

namespace newer {
#define ZESIM_OPCODE(name, number, ...) inline constexpr uint32_t Op##name = number;
ZESIM_NEWER_OPCODES(ZESIM_OPCODE)
#undef ZESIM_OPCODE
// The decoration HostAccessINTEL, which had another number in its extension's first revision.
inline constexpr uint32_t kFirstHostAccess = 6147;
inline constexpr uint32_t kHostAccess = 6188;
}  // namespace newer

struct Opcode {
  std::string_view name;  // without "Op". Empty if zesim does not know it
  bool hasType = false;
  bool hasResult = false;
};
Opcode describeOpcode(uint32_t op);
// "OpImageRead", or "the opcode 9999".
std::string titleOfOpcode(uint32_t op);

// Of an instruction of OpenCL.std. Empty if there is none of that number.
std::string_view nameInOpenCl(uint32_t number);

}  // namespace zesim::sim::jit
