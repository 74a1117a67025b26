// Barriers, and the functions of sub-groups and work-groups. The host does their work while items are
// suspended.
#include <bit>
#include <spirv/unified1/spirv.hpp>

#include "sim/jit/compiler/built_ins/built_in.h"

namespace zesim::sim::jit {
namespace {

using namespace llvm;
using Kind = Collective::Kind;
using Operation = Collective::Operation;

constexpr uint64_t kClusteredReduce = spv::GroupOperationClusteredReduce;

bool isForWholeGroup(Call c) {
  const uint64_t scope = c.constant(0);
  simulated(scope == spv::ScopeWorkgroup || scope == spv::ScopeSubgroup, "{} has the scope {}.", c.name,
            scope);
  return scope == spv::ScopeWorkgroup;
}

Value* index(Call c, Value* value) { return c.ir.CreateZExtOrTrunc(value, c.ir.getInt64Ty()); }

Value* suspend(Call c, Collective collective, Value* value, Value* operand = nullptr) {
  collective.source = sourceOf(c.ir.getCurrentDebugLocation());
  collective.needsAll =
      collective.wholeGroup || !(c.name.starts_with("GroupNonUniform") || c.name.ends_with("INTEL"));
  return c.item.suspend(std::move(collective), value, operand == nullptr ? c.ir.getInt64(0) : operand);
}

// The scope and the semantics are those of its fence.
Value* barrier(Call c, Value* scope, Value* semantics) {
  const bool wholeGrid = c.constant(0) == spv::ScopeDevice;
  suspend(c, {.kind = Kind::Barrier, .wholeGroup = wholeGrid || isForWholeGroup(c), .wholeGrid = wholeGrid},
          semantics, scope);
  return nullptr;
}

// Hands on the bits of each component.
Value* exchange(Call c, Kind kind, bool wholeGroup, Value* value, Value* from = nullptr) {
  Type* scalar = value->getType()->getScalarType();
  Type* bits = c.ir.getIntNTy(c.item.layout().getTypeSizeInBits(scalar));
  return c.eachComponent(value->getType(), [&](unsigned i) {
    Value* own = index(c, c.ir.CreateBitOrPointerCast(c.component(value, i), bits));
    return c.ir.CreateBitOrPointerCast(c.ir.CreateTrunc(suspend(c, {kind, wholeGroup}, own, from), bits),
                                       scalar);
  });
}

Value* shuffle(Call c, Value* value, Value* lane) { return exchange(c, Kind::Shuffle, false, value, lane); }

uint64_t identityOf(Operation operation, unsigned bits) {
  switch (operation) {
    case Operation::Multiply:
      return 1;
    case Operation::And:
    case Operation::UnsignedMin:
      return UINT64_MAX;
    case Operation::Min:
      return APInt::getSignedMaxValue(bits).getSExtValue();
    case Operation::Max:
      return APInt::getSignedMinValue(bits).getSExtValue();
    case Operation::FloatMultiply:
      return std::bit_cast<uint64_t>(1.0);
    case Operation::FloatMin:
      return std::bit_cast<uint64_t>(HUGE_VAL);
    case Operation::FloatMax:
      return std::bit_cast<uint64_t>(-HUGE_VAL);
    default:
      return 0;
  }
}

// The operands are the scope, the kind of reduction, the value and perhaps a cluster size.
Value* reduce(Call c, Operation operation) {
  IRBuilder<>& ir = c.ir;
  const uint64_t mode = c.constant(1);
  simulated(mode <= kClusteredReduce, "{} has the group operation {}.", c.name, mode);
  Type* scalar = c.type->getScalarType();
  const Collective collective{
      std::array{Kind::Reduce, Kind::InclusiveScan, Kind::ExclusiveScan, Kind::Reduce}[mode],
      isForWholeGroup(c), operation, identityOf(operation, scalar->getScalarSizeInBits()),
      static_cast<uint32_t>(mode == kClusteredReduce ? c.constant(3) : 0)};
  return c.eachComponent(c.type, [&](unsigned i) {
    Value* own = c.component(c[2], i);
    if (scalar->isIntegerTy())
      return ir.CreateTrunc(
          suspend(c, collective,
                  ir.CreateIntCast(own, ir.getInt64Ty(),
                                   operation == Operation::Min || operation == Operation::Max)),
          scalar);
    Value* total =
        suspend(c, collective, ir.CreateBitCast(ir.CreateFPExt(own, ir.getDoubleTy()), ir.getInt64Ty()));
    return ir.CreateFPTrunc(ir.CreateBitCast(total, ir.getDoubleTy()), scalar);
  });
}

Value* vote(Call c, Operation operation, Value* truth) {
  return c.fromTruth(
      c.ir.CreateIsNotNull(suspend(c, {Kind::Reduce, isForWholeGroup(c), operation}, index(c, truth))));
}

Value* broadcast(Call c) {
  // A local id of several dimensions is one vector, or several operands.
  std::vector<Value*> id;
  for (size_t operand = 2; operand < c.operands.size(); ++operand) {
    for (unsigned i = 0; i < componentsOf(c[operand]->getType()); ++i)
      id.push_back(index(c, c.component(c[operand], i)));
  }
  id.resize(3, c.ir.getInt64(0));
  return exchange(c, Kind::Shuffle, isForWholeGroup(c), c[1], c.item.flatten(id[0], id[1], id[2]));
}

// From two sub-groups' worth of values, side by side.
Value* shuffleAcross(Call c, Value* position) {
  Value* lanes = c.ir.getInt64(c.item.lanes());
  Value* lane = c.ir.CreateURem(position, lanes);
  Value* first = shuffle(c, c[0], lane);
  return c.ir.CreateSelect(c.ir.CreateICmpULT(position, lanes), first, shuffle(c, c[1], lane));
}

void addShuffles(Lowerings& table) {
  table["GroupBroadcast"] = table["GroupNonUniformBroadcast"] = table["GroupNonUniformShuffle"] = broadcast;
  table["GroupNonUniformBroadcastFirst"] = [](Call c) { return exchange(c, Kind::First, false, c[1]); };
  table["GroupNonUniformShuffleXor"] = [](Call c) {
    return shuffle(c, c[1], c.ir.CreateXor(c.item.lane(), index(c, c[2])));
  };
  table["GroupNonUniformShuffleUp"] = [](Call c) {
    return shuffle(c, c[1], c.ir.CreateSub(c.item.lane(), index(c, c[2])));
  };
  table["GroupNonUniformShuffleDown"] = [](Call c) {
    return shuffle(c, c[1], c.ir.CreateAdd(c.item.lane(), index(c, c[2])));
  };
  table["GroupNonUniformRotateKHR"] = [](Call c) {
    const uint64_t cluster = c.operands.size() > 3 ? c.constant(3) : c.item.lanes();
    return shuffle(c, c[1],
                   c.ir.CreateOr(c.ir.CreateAnd(c.ir.CreateAdd(c.item.lane(), index(c, c[2])), cluster - 1),
                                 c.ir.CreateAnd(c.item.lane(), ~(cluster - 1))));
  };
  table["SubgroupShuffleINTEL"] = [](Call c) { return shuffle(c, c[0], index(c, c[1])); };
  table["SubgroupShuffleXorINTEL"] = [](Call c) {
    return shuffle(c, c[0], c.ir.CreateXor(c.item.lane(), index(c, c[1])));
  };
  table["SubgroupShuffleDownINTEL"] = [](Call c) {
    return shuffleAcross(c, c.ir.CreateAdd(c.item.lane(), index(c, c[2])));
  };
  table["SubgroupShuffleUpINTEL"] = [](Call c) {
    return shuffleAcross(
        c, c.ir.CreateSub(c.ir.CreateAdd(c.item.lane(), c.ir.getInt64(c.item.lanes())), index(c, c[2])));
  };
}

// No sub-group has more than 32 lanes, so a ballot is all in its first word.
Value* ballotBits(Call c, size_t operand) {
  return c.ir.CreateAnd(index(c, c.component(c[operand], 0)), (uint64_t{1} << c.item.lanes()) - 1);
}

Value* ballotBit(Call c, Value* lane) {
  return c.fromTruth(
      c.ir.CreateTrunc(c.ir.CreateLShr(ballotBits(c, 1), c.ir.CreateAnd(lane, 63)), c.ir.getInt1Ty()));
}

void addVotes(Lowerings& table) {
  table["GroupAll"] =
      table["GroupNonUniformAll"] = [](Call c) { return vote(c, Operation::And, c.truth(1)); };
  table["GroupAny"] = table["GroupNonUniformAny"] = [](Call c) { return vote(c, Operation::Or, c.truth(1)); };
  table["GroupNonUniformElect"] = [](Call c) {
    return c.fromTruth(c.ir.CreateICmpEQ(exchange(c, Kind::First, false, c.item.lane()), c.item.lane()));
  };
  table["GroupNonUniformAllEqual"] = [](Call c) {
    const auto predicate = c[1]->getType()->isFPOrFPVectorTy() ? CmpInst::FCMP_OEQ : CmpInst::ICMP_EQ;
    Value* same = c.ir.CreateCmp(predicate, exchange(c, Kind::First, false, c[1]), c[1]);
    return vote(c, Operation::And, same->getType()->isVectorTy() ? c.ir.CreateAndReduce(same) : same);
  };
  table["GroupNonUniformBallot"] = [](Call c) {
    Value* bits =
        suspend(c, {Kind::Reduce, false, Operation::Or}, c.ir.CreateShl(index(c, c.truth(1)), c.item.lane()));
    return c.ir.CreateInsertElement(Constant::getNullValue(c.type),
                                    c.ir.CreateTrunc(bits, c.type->getScalarType()), uint64_t{0});
  };
  table["GroupNonUniformInverseBallot"] = [](Call c) { return ballotBit(c, c.item.lane()); };
  table["GroupNonUniformBallotBitExtract"] = [](Call c) { return ballotBit(c, index(c, c[2])); };
  table["GroupNonUniformBallotBitCount"] = [](Call c) {
    // A reduction, an inclusive scan or an exclusive one.
    Value* bits = ballotBits(c, 2);
    if (const uint64_t mode = c.constant(1); mode != 0)
      bits = c.ir.CreateAnd(
          bits,
          c.ir.CreateSub(c.ir.CreateShl(c.ir.getInt64(mode == 1 ? 2 : 1), c.item.lane()), c.ir.getInt64(1)));
    return c.ir.CreateTrunc(c.intrinsic(Intrinsic::ctpop, {bits}), c.type);
  };
  table["GroupNonUniformBallotFindLSB"] = [](Call c) {
    return c.ir.CreateTrunc(c.intrinsic(Intrinsic::cttz, {ballotBits(c, 1), c.ir.getFalse()}), c.type);
  };
  table["GroupNonUniformBallotFindMSB"] = [](Call c) {
    return c.ir.CreateTrunc(
        c.ir.CreateSub(c.ir.getInt64(63), c.intrinsic(Intrinsic::ctlz, {ballotBits(c, 1), c.ir.getFalse()})),
        c.type);
  };
}

}  // namespace

void addGroupFunctions(Lowerings& table) {
  // Of a split barrier, waiting is enough: those who wait have arrived.
  table["ControlBarrierArriveINTEL"] = [](Call /*unused*/) { return nullptr; };
  table["ControlBarrier"] =
      table["ControlBarrierWaitINTEL"] = [](Call c) { return barrier(c, c.integer(1), c.integer(2)); };
  table["GroupWaitEvents"] = [](Call c) {
    return barrier(c, c.integer(0),
                   c.ir.getInt64(spv::MemorySemanticsWorkgroupMemoryMask |
                                 spv::MemorySemanticsCrossWorkgroupMemoryMask));
  };
  using enum Operation;
  for (const auto& [name, operation] :
       std::to_array<std::pair<std::string, Operation>>({{"IAdd", Add},
                                                         {"IMul", Multiply},
                                                         {"SMin", Min},
                                                         {"SMax", Max},
                                                         {"UMin", UnsignedMin},
                                                         {"UMax", UnsignedMax},
                                                         {"FAdd", FloatAdd},
                                                         {"FMul", FloatMultiply},
                                                         {"FMin", FloatMin},
                                                         {"FMax", FloatMax},
                                                         {"BitwiseAnd", And},
                                                         {"BitwiseOr", Or},
                                                         {"BitwiseXor", Xor},
                                                         {"LogicalAnd", And},
                                                         {"LogicalOr", Or},
                                                         {"LogicalXor", Xor}})) {
    table["Group" + name] = table["Group" + name + "KHR"] =
        table["GroupNonUniform" + name] = [which = operation](Call c) { return reduce(c, which); };
  }
  addShuffles(table);
  addVotes(table);
}

}  // namespace zesim::sim::jit
