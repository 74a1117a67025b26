#include "sim/jit/reader/module_scope.h"

namespace zesim::sim::jit {
namespace {

using namespace llvm;

SpirvType floatType(LLVMContext& context, const Words& instruction) {
  if (instruction.size() > 2) {
    require(instruction[1] == 16 && instruction[2] == 0, Problem::NotSimulated,
            "It uses floats of the encoding {}.", instruction[2]);
    return {.type = Type::getInt16Ty(context), .isBf16 = true};
  }
  valid(is_contained({16U, 32U, 64U}, instruction[1]), "A float has 16, 32 or 64 bits.");
  return {instruction[1] == 16   ? Type::getHalfTy(context)
          : instruction[1] == 32 ? Type::getFloatTy(context)
                                 : Type::getDoubleTy(context)};
}

}  // namespace

unsigned addressSpaceOf(uint32_t storageClass) {
  switch (storageClass) {
    case spv::StorageClassFunction:
    case spv::StorageClassCodeSectionINTEL:
      return kPrivateSpace;
    case spv::StorageClassCrossWorkgroup:
    case spv::StorageClassInput:
    case spv::StorageClassDeviceOnlyINTEL:
    case spv::StorageClassHostOnlyINTEL:
      return kGlobalSpace;
    case spv::StorageClassUniformConstant:
      return kConstantSpace;
    case spv::StorageClassWorkgroup:
      return kLocalSpace;
    case spv::StorageClassGeneric:
      return kGenericSpace;
    default:
      fail(Problem::NotSimulated, "It uses the storage class {}.", storageClass);
  }
}

uint64_t countOfMembers(const Type* type) {
  if (const auto* vector = dyn_cast<FixedVectorType>(type)) return vector->getNumElements();
  return type->isArrayTy()    ? type->getArrayNumElements()
         : type->isStructTy() ? type->getStructNumElements()
                              : 0;
}

Type* typeOfMember(Type* whole, uint32_t index) {
  valid(index < countOfMembers(whole), "An index lies outside its composite.");
  return whole->getContainedType(whole->isStructTy() ? index : 0);
}

SpirvType ModuleScope::makeVector(const Words& instruction) const {
  constexpr uint64_t kLongest = 4096;
  SpirvType vector = type(instruction[1]);
  valid(VectorType::isValidElementType(vector.type), "A vector's components are not scalars.");
  vector.scalars = instruction[2];
  if (instruction.op == newer::OpTypeCooperativeMatrixKHR) {
    require(number(instruction[2]) == spv::ScopeSubgroup, Problem::NotSimulated,
            "It has a matrix that is not a sub-group's.");
    valid(!vector.type->isPointerTy() && vector.type->getScalarSizeInBits() >= 8,
          "A matrix does not hold numbers.");
    vector.rows = std::min(number(instruction[3]), kLongest * kLongest);
    vector.columns = std::min(number(instruction[4]), kLongest * kLongest);
    vector.scalars = divideCeil(uint64_t{vector.rows} * vector.columns, kFewestMatrixLanes);
  }
  valid(vector.scalars > 0, "A vector is empty.");
  require(vector.scalars <= kLongest, Problem::NotSimulated, "It has a vector of more than {} components.",
          kLongest);
  vector.type = FixedVectorType::get(vector.type, vector.scalars);
  vector.pointee = 0;
  return vector;
}

SpirvType ModuleScope::makeAggregate(const Words& instruction) const {
  // Within these, no size overflows and no recursion is deep.
  constexpr uint64_t kMostScalars = uint64_t{1} << 40U;
  constexpr uint32_t kDeepest = 255;
  const bool isArray = instruction.op == spv::OpTypeArray;
  SpirvType whole{.scalars = 0};
  std::vector<Type*> members;
  for (const Id member : isArray ? instruction.from(1, 1).operands.first(1) : instruction.from(1).operands) {
    members.push_back(sizedType(member));
    whole.scalars += type(member).scalars;
    whole.depth = std::max(whole.depth, type(member).depth + 1);
  }
  const uint64_t count = isArray ? number(instruction[2]) : 1;
  whole.scalars = std::max<uint64_t>(SaturatingMultiply(whole.scalars, count), 1);
  valid(whole.scalars <= kMostScalars && whole.depth <= kDeepest,
        "A type is too large, or nested too deeply.");
  whole.type = isArray ? static_cast<Type*>(ArrayType::get(members[0], count))
                       : StructType::create(module.getContext(), members, "",
                                            decoration(instruction[0], spv::DecorationCPacked).has_value());
  return whole;
}

SpirvType ModuleScope::makeType(const Words& instruction) const {
  LLVMContext& context = module.getContext();
  switch (instruction.op) {
    case spv::OpTypeVoid:
      return {Type::getVoidTy(context)};
    case spv::OpTypeBool:
      return {Type::getInt1Ty(context)};
    case spv::OpTypeInt:
      valid(instruction[1] > 0, "An integer has no bits.");
      require(instruction[1] <= 128, Problem::NotSimulated, "It uses integers of {} bits.", instruction[1]);
      return {Type::getIntNTy(context, instruction[1])};
    case spv::OpTypeFloat:
      return floatType(context, instruction);
    case spv::OpTypeVector:
    case newer::OpTypeCooperativeMatrixKHR:
      return makeVector(instruction);
    case spv::OpTypeArray:
    case spv::OpTypeStruct:
      return makeAggregate(instruction);
    case spv::OpTypeOpaque:
      return {StructType::create(context)};
    case spv::OpTypePointer:
      return {PointerType::get(context, addressSpaceOf(instruction[1])), instruction[2]};
    case spv::OpTypeForwardPointer:
    case newer::OpTypeUntypedPointerKHR:
      return {PointerType::get(context, addressSpaceOf(instruction[1]))};
    case spv::OpTypeFunction: {
      std::vector<Type*> parameters;
      for (const Id parameter : instruction.from(2).operands) parameters.push_back(sizedType(parameter));
      Type* result = type(instruction[1]).type;
      return {FunctionType::get(result->isVoidTy() ? result : sizedType(instruction[1]), parameters, false)};
    }
    // These can be passed around. An instruction that uses an image or a sampler is not simulated.
    case spv::OpTypeEvent:
      return {PointerType::get(context, kPrivateSpace)};
    case spv::OpTypeImage:
    case spv::OpTypeSampler:
    case spv::OpTypeSampledImage:
      return {PointerType::get(context, kGlobalSpace)};
    default:
      fail(Problem::NotSimulated, "It uses {}.", titleOfOpcode(instruction.op));
  }
}

void ModuleScope::declareType(const Words& instruction) {
  const SpirvType made = makeType(instruction);
  SpirvType& declared = types_[instruction[0]];
  valid(declared.type == nullptr || declared.type == made.type,
        "A pointer differs from its forward declaration.");
  declared = made;
}

}  // namespace zesim::sim::jit
