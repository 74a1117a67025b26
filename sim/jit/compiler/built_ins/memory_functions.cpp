// Built-ins that touch memory. Each becomes plain accesses, which are then checked like any other.
#include <spirv/unified1/spirv.hpp>

#include "sim/jit/compiler/built_ins/built_in.h"

namespace zesim::sim::jit {
namespace {

using namespace llvm;

// Stronger than any that a kernel can ask for.
constexpr auto kOrder = AtomicOrdering::SequentiallyConsistent;

// Where the vector of number c[offset] lies behind the pointer c[offset + 1].
struct Place {
  Place(Call c, size_t offset, Type* stored) {
    const bool isAligned = c.name.find("a_half") != std::string::npos;
    const uint64_t step = isAligned ? PowerOf2Ceil(componentsOf(stored)) : componentsOf(stored);
    address = c.ir.CreateGEP(stored->getScalarType(), c[offset + 1],
                             c.ir.CreateMul(c[offset], ConstantInt::get(c[offset]->getType(), step)));
    alignment = Align(stored->getScalarSizeInBits() / 8 * (isAligned ? step : 1));
  }
  Value* address;
  Align alignment;
};

Value* loadVector(Call c, Type* stored) {
  const Place place(c, 0, stored);
  return c.ir.CreateAlignedLoad(stored, place.address, place.alignment);
}

Value* storeVector(Call c, Value* value) {
  const Place place(c, 1, value->getType());
  c.ir.CreateAlignedStore(value, place.address, place.alignment);
  return nullptr;
}

void addVectorAccesses(Lowerings& table) {
  table["ocl_vloadn"] = [](Call c) { return loadVector(c, c.type); };
  table["ocl_vstoren"] = [](Call c) { return storeVector(c, c[0]); };
  for (const std::string form : {"_half", "_halfn", "a_halfn"}) {
    table["ocl_vload" + form] = [](Call c) {
      return c.ir.CreateFPExt(loadVector(c, c.type->getWithNewType(c.ir.getHalfTy())), c.type);
    };
    table["ocl_vstore" + form] = table["ocl_vstore" + form + "_r"] = [](Call c) {
      const auto rounding = static_cast<Rounding>(c.operands.size() > 3 ? c.constant(3) % 4 : 0);
      return storeVector(
          c, convertToFloat(c, c[0], c[0]->getType()->getWithNewType(c.ir.getHalfTy()), rounding));
    };
  }
}

// Each work-item copies its share at once, and the wait is a barrier. The operands are the scope, the
// destination, the source, the number of elements, their stride in global memory, and their size.
Value* copyInGroup(Call c) {
  simulated(c.constant(0) == spv::ScopeWorkgroup, "An asynchronous copy has the scope {}.", c.constant(0));
  const bool toLocal = c[1]->getType()->getPointerAddressSpace() == kLocalSpace;
  const Align alignment = commonAlignment(Align(sizeof(uint64_t)), c.constant(5));
  c.repeat(c.item.localIndex(), c.integer(3), c.item.itemsPerGroup(), [&](Value* i) {
    const auto place = [&](size_t side, bool isStrided) {
      return c.ir.CreateGEP(c.ir.getInt8Ty(), c[side],
                            c.ir.CreateMul(isStrided ? c.ir.CreateMul(i, c.integer(4)) : i, c[5]));
    };
    c.ir.CreateMemCpy(place(1, !toLocal), alignment, place(2, toLocal), alignment, c[5]);
  });
  return Constant::getNullValue(c.type);
}

Value* failAssert(Call c) {
  Type* word = c.ir.getInt64Ty();
  c.item.call(kAssertSymbol, c.ir.getVoidTy(),
              {c.ir.CreatePtrToInt(c[0], word), c.ir.CreatePtrToInt(c[1], word), c.integer(2)});
  return nullptr;
}

// Hands the host each component of each operand, and then the format.
Value* print(Call c) {
  Type* word = c.ir.getInt64Ty();
  const auto bitsOf = [&](Value* value) {
    if (value->getType()->isPointerTy()) return c.ir.CreatePtrToInt(value, word);
    return value->getType()->isIntegerTy()
               ? c.ir.CreateSExtOrTrunc(value, word)
               : c.ir.CreateBitCast(c.ir.CreateFPExt(value, c.ir.getDoubleTy()), word);
  };
  for (size_t operand = 1; operand < c.operands.size(); ++operand) {
    simulated(!c[operand]->getType()->isAggregateType(), "It prints a struct.");
    for (unsigned i = 0; i < componentsOf(c[operand]->getType()); ++i)
      c.item.call(kPrintValueSymbol, c.ir.getVoidTy(), {bitsOf(c.component(c[operand], i))});
  }
  return c.item.call(kPrintSymbol, c.ir.getInt32Ty(), {bitsOf(c[0])});
}

// The CPU's atomic is stronger, but races are judged by what the kernel has asked for.
void noteOrdering(Call c) {
  if (!c.item.description.checks.races) return;
  c.ir.CreateStore(c.integer(1), c.item.addressOfField(offsetof(GroupState, scope)), true);
  c.ir.CreateStore(c.integer(2), c.item.addressOfField(offsetof(GroupState, semantics)), true);
}

Value* update(Call c, AtomicRMWInst::BinOp operation, Value* operand) {
  noteOrdering(c);
  return c.ir.CreateAtomicRMW(operation, c[0], operand, {}, kOrder);
}

// Their operands are the pointer, a scope and an order, and then the values.
void addAtomics(Lowerings& table) {
  using Op = AtomicRMWInst;
  for (const auto& row : std::to_array<std::pair<std::string, Op::BinOp>>({{"Exchange", Op::Xchg},
                                                                           {"IAdd", Op::Add},
                                                                           {"ISub", Op::Sub},
                                                                           {"SMin", Op::Min},
                                                                           {"UMin", Op::UMin},
                                                                           {"SMax", Op::Max},
                                                                           {"UMax", Op::UMax},
                                                                           {"And", Op::And},
                                                                           {"Or", Op::Or},
                                                                           {"Xor", Op::Xor},
                                                                           {"FAddEXT", Op::FAdd},
                                                                           {"FMinEXT", Op::FMin},
                                                                           {"FMaxEXT", Op::FMax}})) {
    table["Atomic" + row.first] = [operation = row.second](Call c) { return update(c, operation, c[3]); };
  }
  table["AtomicIIncrement"] = [](Call c) { return update(c, Op::Add, ConstantInt::get(c.type, 1)); };
  table["AtomicIDecrement"] = [](Call c) { return update(c, Op::Sub, ConstantInt::get(c.type, 1)); };
  table["AtomicFlagTestAndSet"] = [](Call c) {
    return c.fromTruth(c.ir.CreateIsNotNull(update(c, Op::Xchg, c.ir.getInt32(1))));
  };
  table["AtomicFlagClear"] = [](Call c) { return update(c, Op::Xchg, c.ir.getInt32(0)), nullptr; };
  table["AtomicStore"] = [](Call c) { return update(c, Op::Xchg, c[3]), nullptr; };
  table["AtomicLoad"] = [](Call c) {
    noteOrdering(c);
    LoadInst* load = c.ir.CreateLoad(c.type, c[0]);
    load->setAtomic(kOrder);
    return load;
  };
  table["AtomicCompareExchange"] = table["AtomicCompareExchangeWeak"] = [](Call c) {
    noteOrdering(c);
    Type* bits = c.ir.getIntNTy(c.type->getScalarSizeInBits());
    Value* pair = c.ir.CreateAtomicCmpXchg(c[0], c.ir.CreateBitCast(c[5], bits),
                                           c.ir.CreateBitCast(c[4], bits), {}, kOrder, kOrder);
    return c.ir.CreateBitCast(c.ir.CreateExtractValue(pair, 0), c.type);
  };
  table["MemoryBarrier"] = [](Call c) {
    if (c.item.description.checks.races)
      c.item.call(kFenceSymbol, c.ir.getVoidTy(), {c.integer(0), c.integer(1)});
    return c.ir.CreateFence(kOrder), nullptr;
  };
}

Value* addressOf(Call c) { return c.ir.CreatePtrToInt(c[0], c.ir.getInt64Ty()); }

Value* isLocal(Call c) {
  Value* offset = c.ir.CreateSub(addressOf(c), c.item.field(offsetof(GroupState, localStart)));
  return c.ir.CreateICmpULT(offset, c.item.field(offsetof(GroupState, localBytes)));
}

Value* isPrivate(Call c) { return c.item.call(kIsPrivateMarker, c.ir.getInt1Ty(), {addressOf(c)}); }

Value* castIf(Call c, Value* condition) {
  return c.ir.CreateSelect(condition, c.ir.CreateAddrSpaceCast(c[0], c.type), Constant::getNullValue(c.type));
}

}  // namespace

void addMemoryFunctions(Lowerings& table) {
  addVectorAccesses(table);
  addAtomics(table);
  table["GroupAsyncCopy"] = copyInGroup;
  table["ocl_printf"] = print;
  for (const StringRef name : kAssertFunctions) table[name.str()] = failAssert;
  table["GenericPtrMemSemantics"] = [](Call c) {
    return c.ir.CreateSelect(isLocal(c), c.ir.getInt32(spv::MemorySemanticsWorkgroupMemoryMask),
                             c.ir.getInt32(spv::MemorySemanticsCrossWorkgroupMemoryMask));
  };
  table["ocl_prefetch"] = [](Call /*unused*/) { return nullptr; };
  table["GenericCastToPtrExplicit_ToLocal"] = [](Call c) { return castIf(c, isLocal(c)); };
  table["GenericCastToPtrExplicit_ToPrivate"] = [](Call c) { return castIf(c, isPrivate(c)); };
  table["GenericCastToPtrExplicit_ToGlobal"] = [](Call c) {
    return castIf(c, c.ir.CreateNot(c.ir.CreateOr(isLocal(c), isPrivate(c))));
  };
}

}  // namespace zesim::sim::jit
