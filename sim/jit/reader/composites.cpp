// Vectors, arrays and structs as values.
#include <numeric>

#include "sim/jit/reader/operations.h"

namespace zesim::sim::jit {
namespace {

using namespace llvm;

Value* member(Builder& ir, Value* whole, uint32_t index) {
  typeOfMember(whole->getType(), index);
  return whole->getType()->isVectorTy() ? ir.CreateExtractElement(whole, index)
                                        : ir.CreateExtractValue(whole, index);
}

Value* withMember(Builder& ir, Value* whole, std::span<const uint32_t> path, Value* part) {
  if (path.size() > 1) part = withMember(ir, member(ir, whole, path[0]), path.subspan(1), part);
  valid(typeOfMember(whole->getType(), path[0]) == part->getType(), "A member has the wrong type.");
  return whole->getType()->isVectorTy() ? ir.CreateInsertElement(whole, part, path[0])
                                        : ir.CreateInsertValue(whole, part, path[0]);
}

// A vector may be made of shorter ones, and a matrix is one number all over.
Value* construct(const Operation& o) {
  const uint64_t count = countOfMembers(o.type());
  valid(o.type()->isVectorTy() || o.type()->isAggregateType(), "The result is not a composite.");
  if (o.result.rows != 0) return o.ir.CreateVectorSplat(count, o.of(o.type()->getScalarType(), 0));
  Value* whole = Constant::getNullValue(o.type());
  uint32_t next = 0;
  const auto append = [&](Value* part) { whole = withMember(o.ir, whole, std::array{next++}, part); };
  for (size_t operand = 0; operand < o.words.size(); ++operand) {
    const bool isSpread = o.type()->isVectorTy() && o[operand]->getType()->isVectorTy();
    if (!isSpread) append(o[operand]);
    for (uint32_t i = 0; isSpread && i < countOfMembers(o[operand]->getType()); ++i)
      append(member(o.ir, o[operand], i));
  }
  valid(next == count, "A composite lacks members.");
  return whole;
}

Value* vectorAt(const Operation& o, size_t index) {
  valid(o[index]->getType()->isVectorTy(), "An operand is not a vector.");
  return o[index];
}

Value* shuffle(const Operation& o) {
  const uint64_t first = countOfMembers(vectorAt(o, 0)->getType());
  const uint64_t second = countOfMembers(vectorAt(o, 1)->getType());
  valid(o[0]->getType()->getScalarType() == o[1]->getType()->getScalarType(),
        "An operand has the wrong type.");
  // LLVM wants two of one length.
  const uint64_t longer = std::max(first, second);
  const auto padded = [&](Value* vector, uint64_t length) {
    if (length == longer) return vector;
    std::vector<int> kept(longer);
    std::iota(kept.begin(), kept.begin() + static_cast<ptrdiff_t>(length), 0);
    return o.ir.CreateShuffleVector(vector, kept);
  };
  std::vector<int> mask;
  for (const uint32_t choice : o.words.from(2, 1).operands) {
    valid(choice == UINT32_MAX || choice < first + second, "An index lies outside its vectors.");
    // All ones leaves the component undefined.
    mask.push_back(static_cast<int>(choice == UINT32_MAX ? 0
                                    : choice < first     ? choice
                                                         : choice - first + longer));
  }
  return o.ir.CreateShuffleVector(padded(o[0], first), padded(o[1], second), mask);
}

// Into a type that has the same members, but is declared apart.
Value* copyAs(Builder& ir, Value* from, Type* type, int64_t& room) {
  if (from->getType() == type) return from;
  const uint64_t count = countOfMembers(type);
  valid(type->isAggregateType() && count == countOfMembers(from->getType()), "The types do not match.");
  Value* whole = Constant::getNullValue(type);
  for (uint32_t i = 0; i < count; ++i) {
    require(--room > 0, Problem::NotSimulated, "It copies a very large value with OpCopyLogical.");
    whole =
        withMember(ir, whole, std::array{i}, copyAs(ir, member(ir, from, i), typeOfMember(type, i), room));
  }
  return whole;
}

}  // namespace

Translated translateComposite(const Operation& o) {
  switch (o.words.op) {
    case spv::OpUndef:
      valid(o.type()->isSized(), "The result's type has no size.");
      return Constant::getNullValue(o.type());
    case spv::OpCopyObject:
    case newer::OpArithmeticFenceEXT:
      return o[0];
    case spv::OpCopyLogical: {
      int64_t room = 65536;
      return copyAs(o.ir, o[0], o.type(), room);
    }
    case spv::OpCompositeConstruct:
      return construct(o);
    case spv::OpCompositeExtract: {
      Value* part = o[0];
      for (const uint32_t index : o.words.from(1).operands) part = member(o.ir, part, index);
      return part;
    }
    case spv::OpCompositeInsert:
      return withMember(o.ir, o[1], o.words.from(2, 1).operands, o[0]);
    case spv::OpVectorExtractDynamic:
      return o.ir.CreateExtractElement(vectorAt(o, 0), o.indexAt(1));
    case spv::OpVectorInsertDynamic:
      return o.ir.CreateInsertElement(vectorAt(o, 0), o.of(o[0]->getType()->getScalarType(), 1),
                                      o.indexAt(2));
    case spv::OpVectorShuffle:
      return shuffle(o);
    default:
      return std::nullopt;
  }
}

}  // namespace zesim::sim::jit
