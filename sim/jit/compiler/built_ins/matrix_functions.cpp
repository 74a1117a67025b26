// Matrices that a sub-group's lanes hold together. The host multiplies them, in f64, while the lanes are
// suspended.
#include <llvm/Support/Regex.h>

#include <numeric>

#include "sim/jit/compiler/built_ins/built_in.h"

namespace zesim::sim::jit {
namespace {

using namespace llvm;

// How the bits of an operand stand for numbers.
struct Encoding {
  enum class Kind { Unsigned, Signed, Float, Bf16, Tf32 };
  Kind kind;
  unsigned bits;
};
using enum Encoding::Kind;

Encoding plainEncoding(const Type* type, bool isSigned = true, bool isBf16 = false) {
  return {isBf16                     ? Bf16
          : type->isFPOrFPVectorTy() ? Float
          : isSigned                 ? Signed
                                     : Unsigned,
          type->getScalarSizeInBits()};
}

// With zeros after, or cut short.
Value* resized(Call c, Value* vector, unsigned length) {
  std::vector<int> mask(length, static_cast<int>(componentsOf(vector->getType())));
  std::iota(mask.begin(), mask.begin() + std::min(length, componentsOf(vector->getType())), 0);
  return c.ir.CreateShuffleVector(vector, Constant::getNullValue(vector->getType()), mask);
}

Value* decode(Call c, Value* operand, Encoding encoding, unsigned length) {
  IRBuilder<>& ir = c.ir;
  const unsigned count = operand->getType()->getPrimitiveSizeInBits() / std::max(encoding.bits, 1U);
  require(count >= length && (encoding.kind != Bf16 || encoding.bits == 16), Problem::BadModel,
          "An operand of {} has the wrong type.", c.name);
  Value* parts =
      resized(c, ir.CreateBitCast(operand, FixedVectorType::get(ir.getIntNTy(encoding.bits), count)), length);
  const auto of = [&](Type* scalar) { return FixedVectorType::get(scalar, length); };
  switch (encoding.kind) {
    case Unsigned:
      return ir.CreateUIToFP(parts, of(ir.getDoubleTy()));
    case Signed:
      return ir.CreateSIToFP(parts, of(ir.getDoubleTy()));
    case Bf16:
      return ir.CreateFPExt(bf16ToFloat(ir, parts), of(ir.getDoubleTy()));
    case Tf32:
      parts = ir.CreateAnd(parts, 0xffffe000);
      break;
    case Float:
      break;
  }
  Type* real = encoding.bits == 16   ? ir.getHalfTy()
               : encoding.bits == 32 ? ir.getFloatTy()
                                     : ir.getDoubleTy();
  return ir.CreateFPExt(ir.CreateBitCast(parts, of(real)), of(ir.getDoubleTy()));
}

Value* encode(Call c, Value* numbers, Encoding encoding, bool saturates) {
  IRBuilder<>& ir = c.ir;
  numbers = c.type->isVectorTy() ? resized(c, numbers, componentsOf(c.type)) : c.component(numbers, 0);
  if (encoding.kind == Bf16)
    return floatToBf16(ir, ir.CreateFPTrunc(numbers, c.type->getWithNewType(ir.getFloatTy())));
  if (encoding.kind == Float) return ir.CreateFPTrunc(numbers, c.type);
  Value* whole = ir.CreateIntrinsic(Intrinsic::fptosi_sat,
                                    {c.type->getWithNewType(ir.getInt64Ty()), numbers->getType()}, {numbers});
  return saturates ? saturate(c, whole, true, encoding.kind == Signed) : ir.CreateTrunc(whole, c.type);
}

// The operands from `first` on are A, B and C. The encodings are theirs, and the result's.
Value* multiply(Call c, size_t first, const ProductShape& shape, const std::array<Encoding, 4>& encodings,
                bool saturates = false) {
  IRBuilder<>& ir = c.ir;
  const auto place = [&](uint32_t index) {
    Value* member = c.item.addressInState(offsetof(ItemState, matrices));
    return ir.CreateConstGEP1_64(ir.getDoubleTy(), asOwnAccess(ir.CreateLoad(ir.getPtrTy(), member)), index);
  };
  const std::array<uint32_t, 3> ends = shape.bounds(c.item.lanes());
  for (uint32_t i = 0, start = 0; i < ends.size(); start = ends[i++])
    asOwnAccess(ir.CreateAlignedStore(decode(c, c[first + i], encodings[i], ends[i] - start), place(start),
                                      Align(sizeof(double))));
  c.item.suspend(
      {.kind = Collective::Kind::Product, .product = shape, .source = sourceOf(ir.getCurrentDebugLocation())},
      ir.getInt64(0), ir.getInt64(0));
  return encode(c,
                asOwnAccess(ir.CreateAlignedLoad(FixedVectorType::get(ir.getDoubleTy(), ends[2] - ends[1]),
                                                 place(ends[1]), Align(sizeof(double)))),
                encodings[3], saturates);
}

// A lane's 32 bits of each row of A fill it with 8 lanes, and its 16 bits with 16. For tf32 there is only the
// latter.
uint32_t lanesFor(const Type* a) { return a->isIntOrIntVectorTy(32) ? 8 : 16; }

// Intel's instruction, of which each lane has a column of B and of C.
Value* multiplyAccumulate(Call c, size_t first, uint64_t depth, Encoding a, Encoding b, bool addsBf16,
                          bool givesBf16) {
  const uint32_t lanes = lanesFor(c[first]->getType());
  simulated(c.item.lanes() == lanes,
            "It has a matrix instruction for sub-groups of {}, and sub-groups of {}.", lanes, c.item.lanes());
  require(depth * a.bits == 256 && c[first]->getType()->getScalarSizeInBits() >= a.bits, Problem::BadModel,
          "{} has an impossible shape.", c.name);
  return multiply(
      c, first,
      {componentsOf(c.type), static_cast<uint32_t>(depth), lanes,
       c[first]->getType()->getScalarSizeInBits() / a.bits},
      {a, b, plainEncoding(c[first + 2]->getType(), true, addsBf16), plainEncoding(c.type, true, givesBf16)});
}

// In the mask, each of B's bits is the one after A's.
Value* multiplyAccumulateByMask(Call c) {
  const uint64_t mask = c.operands.size() > 4 ? c.constant(4) : 0;
  const auto encoding = [&](uint64_t bits) -> Encoding {
    const auto integer = (bits & 0x1) != 0 ? Signed : Unsigned;
    if ((bits & 0x10) != 0) return {integer, 8};
    if ((bits & 0x40) != 0) return {integer, 4};
    if ((bits & 0x100) != 0) return {Tf32, 32};
    simulated((bits & 0x1400) != 0, "It multiplies matrices with the operands {:#x}.", mask);
    return {(bits & 0x400) != 0 ? Float : Bf16, 16};
  };
  return multiplyAccumulate(c, 1, c.constant(0), encoding(mask), encoding(mask >> 1U), (mask & 0x4) != 0,
                            (mask & 0x8) != 0);
}

// The mask's low bits say which of the four are signed.
Value* multiplyCooperatively(Call c) {
  constexpr uint64_t kSaturates = 0x10;
  constexpr uint64_t kTf32Factors = 0x20;
  const uint64_t mask = c.constant(3);
  constexpr std::array kBf16 = {kBf16Factors, kBf16Factors, kBf16Addend, kBf16Result};
  std::array<Encoding, 4> encodings{};
  for (size_t i = 0; i < encodings.size(); ++i) {
    encodings[i] =
        plainEncoding(i < 3 ? c[i]->getType() : c.type, (mask >> i & 1U) != 0, (mask & kBf16[i]) != 0);
    if (i < 2 && (mask & kTf32Factors) != 0) encodings[i].kind = Tf32;
  }
  const auto length = [&](size_t operand) { return static_cast<uint32_t>(c.constant(operand)); };
  return multiply(c, 0, {length(4), length(5), length(6)}, encodings, (mask & kSaturates) != 0);
}

// The rest take a cooperative matrix's rows and columns first.
uint64_t shareOf(Call c) { return divideCeil(c.constant(0) * c.constant(1), c.item.lanes()); }

// The row and the column of a lane's element.
std::pair<Value*, Value*> positionOf(Call c, Value* slot) {
  Value* element = c.ir.CreateAdd(c.ir.CreateMul(slot, c.ir.getInt64(c.item.lanes())), c.item.lane());
  return {c.ir.CreateUDiv(element, c.integer(1)), c.ir.CreateURem(element, c.integer(1))};
}

// Calls `visit` with the lane's copy of each element that lies within the memory, and its row and column
// there. The operands from `bounds` on are the first row and column, and the height and width. Returns the
// matrix after that.
Value* forEachElement(Call c, Value* matrix, size_t bounds,
                      function_ref<void(Value*, Value*, Value*)> visit) {
  IRBuilder<>& ir = c.ir;
  Type* scalar = matrix->getType()->getScalarType();
  AllocaInst* copy = IRBuilder<>(&c.item.function.front().front())
                         .CreateAlloca(ArrayType::get(scalar, componentsOf(matrix->getType())));
  ir.CreateAlignedStore(matrix, copy, copy->getAlign());
  c.repeat(shareOf(c), [&](Value* slot) {
    const auto position = positionOf(c, slot);
    Value* row = ir.CreateAdd(position.first, c.integer(bounds));
    Value* column = ir.CreateAdd(position.second, c.integer(bounds + 1));
    c.onlyIf(ir.CreateAnd({ir.CreateICmpULT(position.first, c.integer(0)),
                           ir.CreateICmpULT(row, c.integer(bounds + 2)),
                           ir.CreateICmpULT(column, c.integer(bounds + 3))}),
             [&] { visit(ir.CreateGEP(scalar, copy, slot), row, column); });
  });
  return ir.CreateAlignedLoad(matrix->getType(), copy, copy->getAlign());
}

// reader/calls.cpp lists the operands. The stride counts the matrix's elements, as DPC++ means it, whatever
// the pointer's type.
Value* moveMatrix(Call c, Value* matrix, bool stores) {
  enum Layout : uint64_t { RowMajor, ColumnMajor, Packed };
  IRBuilder<>& ir = c.ir;
  Type* scalar = matrix->getType()->getScalarType();
  Value* layout = c.integer(3);
  // Packed, the rows that fill 32 bits lie together.
  Value* together =
      ir.CreateSelect(ir.CreateICmpEQ(layout, ir.getInt64(Packed)),
                      ir.getInt64(std::max(32 / scalar->getScalarSizeInBits(), 1U)), ir.getInt64(1));
  Value* byColumns = ir.CreateICmpEQ(layout, ir.getInt64(ColumnMajor));
  return forEachElement(c, matrix, 5, [&](Value* mine, Value* row, Value* column) {
    Value* major = ir.CreateSelect(byColumns, column, ir.CreateUDiv(row, together));
    Value* minor = ir.CreateSelect(
        byColumns, row, ir.CreateAdd(ir.CreateMul(column, together), ir.CreateURem(row, together)));
    Value* theirs = ir.CreateGEP(scalar, c[2], ir.CreateAdd(ir.CreateMul(major, c.integer(4)), minor));
    ir.CreateStore(ir.CreateLoad(scalar, stores ? mine : theirs), stores ? theirs : mine);
  });
}

}  // namespace

uint32_t matrixLanesOf(const Function& function) {
  const StringRef name = function.getName();
  const size_t a = name.contains("SubgroupMatrixMultiplyAccumulate") ? 1 : 0;
  const bool isOne =
      function.isDeclaration() && function.arg_size() > a && (a == 1 || name.contains("_matrix_mad_k"));
  return isOne ? lanesFor(function.getArg(a)->getType()) : 0;
}

Lowering findMatrixFunction(StringRef name) {
  static const std::map<StringRef, Encoding> encodings = {
      {"i8", {Signed, 8}},  {"u8", {Unsigned, 8}}, {"i4", {Signed, 4}}, {"u4", {Unsigned, 4}},
      {"f16", {Float, 16}}, {"bf16", {Bf16, 16}},  {"tf32", {Tf32, 32}}};
  static const Regex pattern("^intel_sub_group_([a-z0-9]+)_([a-z0-9]+)_matrix_mad_k([0-9]{1,2})$");
  SmallVector<StringRef> parts;
  if (!pattern.match(name, &parts) || !encodings.contains(parts[1]) || !encodings.contains(parts[2]))
    return {};
  return
      [a = encodings.at(parts[1]), b = encodings.at(parts[2]), depth = std::stoul(parts[3].str())](Call c) {
        const bool addsBf16 = a.kind == Bf16 && c.type->isIntOrIntVectorTy();
        return multiplyAccumulate(c, 0, depth, a, b, addsBf16, addsBf16);
      };
}

void addMatrixFunctions(Lowerings& table) {
  table["SubgroupMatrixMultiplyAccumulateINTEL"] = multiplyAccumulateByMask;
  table["CooperativeMatrixMulAdd"] = multiplyCooperatively;
  table["CooperativeMatrixLoad"] = [](Call c) {
    return moveMatrix(c, Constant::getNullValue(c.type), false);
  };
  table["CooperativeMatrixStore"] = [](Call c) { return moveMatrix(c, c[9], true), nullptr; };
  table["CooperativeMatrixConstructCheckedINTEL"] = [](Call c) {
    return forEachElement(c, Constant::getNullValue(c.type), 2,
                          [&](Value* mine, Value*, Value*) { c.ir.CreateStore(c[6], mine); });
  };
  // Where the elements do not come out even, the last lanes have one fewer.
  table["CooperativeMatrixLengthKHR"] = [](Call c) {
    Value* left =
        c.ir.CreateSub(c.ir.getInt64(c.constant(0) * c.constant(1) + c.item.lanes() - 1), c.item.lane());
    return c.ir.CreateTrunc(c.ir.CreateUDiv(left, c.ir.getInt64(c.item.lanes())), c.type);
  };
  table["CooperativeMatrixGetElementCoordINTEL"] = [](Call c) {
    const auto position = positionOf(c, c.integer(2));
    return c.eachComponent(c.type, [&](unsigned i) {
      return c.ir.CreateTrunc(i == 0 ? position.first : position.second, c.type->getScalarType());
    });
  };
}

}  // namespace zesim::sim::jit
