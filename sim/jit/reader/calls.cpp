// Calls, and the instructions that become calls of built-ins.
#include "sim/jit/reader/operations.h"

namespace zesim::sim::jit {
namespace {

using namespace llvm;

constexpr size_t kNoLiteral = SIZE_MAX;

// Runs of opcodes whose operands are all values, but for one literal.
struct Family {
  uint32_t first;
  uint32_t last;
  size_t literal = kNoLiteral;
};
constexpr auto kFamilies = std::to_array<Family>({
    {spv::OpGenericPtrMemSemantics, spv::OpGenericPtrMemSemantics},
    {spv::OpSatConvertSToU, spv::OpSatConvertUToS},
    {spv::OpDot, spv::OpDot},
    {spv::OpAny, spv::OpUnordered},
    {spv::OpBitFieldInsert, spv::OpBitCount},
    {spv::OpControlBarrier, spv::OpAtomicXor},
    {spv::OpGroupWaitEvents, spv::OpGroupBroadcast},
    {spv::OpGroupIAdd, spv::OpGroupSMax, 1},
    {spv::OpAtomicFlagTestAndSet, spv::OpAtomicFlagClear},
    {spv::OpGroupNonUniformBallotBitCount, spv::OpGroupNonUniformBallotBitCount, 1},
    {spv::OpGroupNonUniformElect, spv::OpGroupNonUniformShuffleDown},
    {spv::OpGroupNonUniformIAdd, spv::OpGroupNonUniformLogicalXor, 1},
    {spv::OpGroupNonUniformRotateKHR, spv::OpGroupNonUniformRotateKHR},
    {spv::OpSDot, spv::OpSUDot, 2},
    {spv::OpSDotAccSat, spv::OpSUDotAccSat, 3},
    {spv::OpSubgroupShuffleINTEL, spv::OpSubgroupBlockWriteINTEL},
    {spv::OpAtomicFMinEXT, spv::OpAtomicFMaxEXT},
    {spv::OpAssumeTrueKHR, spv::OpExpectKHR},
    {spv::OpAtomicFAddEXT, spv::OpAtomicFAddEXT},
    {newer::OpConvertFToBF16INTEL, newer::OpConvertBF16ToFINTEL},
    {spv::OpControlBarrierArriveINTEL, spv::OpControlBarrierWaitINTEL},
    {newer::OpSubgroup2DBlockLoadINTEL, newer::OpSubgroup2DBlockStoreINTEL},
    {newer::OpSubgroupMatrixMultiplyAccumulateINTEL, newer::OpSubgroupMatrixMultiplyAccumulateINTEL, 4},
    {spv::OpGroupIMulKHR, spv::OpGroupLogicalXorKHR, 1},
    {newer::OpRoundFToTF32INTEL, newer::OpRoundFToTF32INTEL},
});

using Arguments = SmallVector<Value*>;

Arguments argumentsOf(const Operation& o, size_t first, size_t literal, std::string_view name) {
  // The rest would take its bits for an integer.
  const bool takesBf16 = any_of(std::array{"Shuffle", "Broadcast", "Matrix", "BF16", "vloadn", "vstoren"},
                                [&](StringRef part) { return StringRef(name).contains(part); });
  Arguments arguments;
  for (size_t i = first; i < o.words.size(); ++i) {
    arguments.push_back(i == literal ? o.ir.getInt32(o.words[i]) : o[i]);
    require(takesBf16 || i == literal || !o.typeAt(i).isBf16, Problem::NotSimulated,
            "It computes in bf16 with {}.", name);
  }
  return arguments;
}

Value* callExtended(const Operation& o) {
  const std::string set = o.scope.definition(o.words[0]).text(1);
  require(set == "OpenCL.std", Problem::NotSimulated, "It uses the instruction set {}.", set);
  const std::string_view name = nameInOpenCl(o.words[1]);
  valid(!name.empty(), "OpenCL.std has no such instruction.");
  const bool endsInLiteral = (name.starts_with("vload") && name.ends_with("n")) ||
                             (name.starts_with("vstore") && name.ends_with("_r"));
  return o.call(fmt::format("ocl_{}", name),
                argumentsOf(o, 2, endsInLiteral ? o.words.size() - 1 : kNoLiteral, name));
}

Value* callFunction(const Operation& o) {
  auto* callee = dyn_cast<Function>(o.scope.constant(o.words[0]));
  valid(callee != nullptr, "It does not call a function.");
  Arguments arguments;
  for (size_t i = 1; i < o.words.size(); ++i) arguments.push_back(o[i]);
  // SPIR-V has no variable number of parameters, but some compilers import printf all the same.
  if (callee->getName().contains("printf") && callee->hasFnAttribute(kImported))
    return o.call("ocl_printf", arguments);
  valid(arguments.size() == callee->arg_size(), "The number of arguments is wrong.");
  for (const Argument& parameter : callee->args())
    std::ignore = o.of(parameter.getType(), parameter.getArgNo() + 1);
  CallInst* call = o.ir.CreateCall(callee, arguments);
  call->setAttributes(callee->getAttributes().removeFnAttributes(o.ir.getContext()));
  return call;
}

// The element's size follows the operands.
Value* copyAsynchronously(const Operation& o) {
  const uint64_t bytes = o.scope.bytesOf(o.scope.pointeeOf(o.typeAt(1)));
  return o.call("GroupAsyncCopy",
                {o.indexAt(0), o.pointer(1), o.pointer(2), o.indexAt(3), o.indexAt(4), o.ir.getInt64(bytes)});
}

Arguments shapeOf(const Operation& o, const SpirvType& matrix) {
  valid(matrix.rows != 0, "An operand is not a matrix.");
  return {o.ir.getInt32(matrix.rows), o.ir.getInt32(matrix.columns)};
}

// Its operands are the shape; the pointer, the layout and the stride; the first row and column, and the
// height and width of the memory; and a matrix to store.
Value* accessMatrix(const Operation& o, bool stores, bool isChecked) {
  const size_t matrix = isChecked ? 3 : 1;
  const size_t layout = stores ? matrix + 1 : matrix;
  const size_t stride = layout + (isChecked ? 3 : 1);
  const SpirvType& type = stores ? o.typeAt(matrix) : o.result;
  Arguments arguments = shapeOf(o, type);
  arguments.append(
      {o.pointer(0), o.indexAt(layout), stride < o.words.size() ? o.indexAt(stride) : o.ir.getInt32(0)});
  if (isChecked) {
    arguments.append({o.indexAt(1), o.indexAt(2), o.indexAt(layout + 1), o.indexAt(layout + 2)});
  } else {
    arguments.append(
        {o.ir.getInt32(0), o.ir.getInt32(0), o.ir.getInt32(INT32_MAX), o.ir.getInt32(INT32_MAX)});
  }
  if (stores) arguments.push_back(o[matrix]);
  return o.call(stores ? "CooperativeMatrixStore" : "CooperativeMatrixLoad", arguments);
}

// Its operands are A, B and C, their mask, and M, K and N.
Value* multiplyMatrices(const Operation& o) {
  const SpirvType& a = o.typeAt(0);
  const SpirvType& b = o.typeAt(1);
  const SpirvType& c = o.typeAt(2);
  valid(a.rows != 0 && a.columns == b.rows && a.rows == c.rows && b.columns == c.columns &&
            c.rows == o.result.rows && c.columns == o.result.columns,
        "The matrices' shapes do not match.");
  const uint32_t mask = (o.words.size() > 3 ? o.words[3] : 0) | (a.isBf16 ? kBf16Factors : 0) |
                        (c.isBf16 ? kBf16Addend : 0) | (o.result.isBf16 ? kBf16Result : 0);
  return o.call("CooperativeMatrixMulAdd", {o[0], o[1], o[2], o.ir.getInt32(mask), o.ir.getInt32(a.rows),
                                            o.ir.getInt32(a.columns), o.ir.getInt32(b.columns)});
}

Value* withShape(const Operation& o, const SpirvType& matrix, size_t first) {
  const std::string_view name = describeOpcode(o.words.op).name;
  Arguments arguments = shapeOf(o, matrix);
  arguments.append(argumentsOf(o, first, kNoLiteral, name));
  return o.call(name, arguments);
}

}  // namespace

Translated translateBuiltIn(const Operation& o) {
  const uint32_t op = o.words.op;
  switch (op) {
    case spv::OpFunctionCall:
      return callFunction(o);
    case spv::OpExtInst:
      return callExtended(o);
    case spv::OpGroupAsyncCopy:
      return copyAsynchronously(o);
    case newer::OpSubgroupBlockPrefetchINTEL:
    case newer::OpCooperativeMatrixPrefetchINTEL:
      return nullptr;
    case newer::OpCooperativeMatrixLoadKHR:
    case newer::OpCooperativeMatrixLoadCheckedINTEL:
      return accessMatrix(o, false, op == newer::OpCooperativeMatrixLoadCheckedINTEL);
    case newer::OpCooperativeMatrixStoreKHR:
    case newer::OpCooperativeMatrixStoreCheckedINTEL:
      return accessMatrix(o, true, op == newer::OpCooperativeMatrixStoreCheckedINTEL);
    case newer::OpCooperativeMatrixMulAddKHR:
      return multiplyMatrices(o);
    case newer::OpCooperativeMatrixLengthKHR:
      // Some compilers name a matrix, and not its type.
      return withShape(
          o,
          describeOpcode(o.scope.definition(o.words[0]).op).hasType ? o.typeAt(0) : o.scope.type(o.words[0]),
          1);
    case newer::OpCooperativeMatrixGetElementCoordINTEL:
      return withShape(o, o.typeAt(0), 1);
    case newer::OpCooperativeMatrixConstructCheckedINTEL:
      return withShape(o, o.result, 0);
    default:
      break;
  }
  const auto* family = std::ranges::find_if(
      kFamilies, [&](const Family& each) { return op >= each.first && op <= each.last; });
  const std::string_view name = describeOpcode(op).name;
  if (family == kFamilies.end() || name.empty()) return std::nullopt;
  return o.call(name, argumentsOf(o, 0, family->literal, name));
}

}  // namespace zesim::sim::jit
