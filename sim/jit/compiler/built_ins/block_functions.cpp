// The accesses by which a sub-group moves a block of memory. Each lane makes its own, which are then checked
// like any other.
#include <llvm/Support/Regex.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "sim/jit/compiler/built_ins/built_in.h"

namespace zesim::sim::jit {
namespace {

using namespace llvm;

// Makes one access for component `i` of this lane's part of a block, which lies at lane + i * the sub-group's
// size. The block's start has to be aligned to 16 bytes, or to 4 for a read of global memory.
Value* accessBlock(Call c, Type* element, unsigned i, Value* stored = nullptr) {
  const auto access = [&](Align alignment) -> Value* {
    Value* place =
        c.ir.CreateGEP(element, c[0], c.ir.CreateAdd(c.item.lane(), c.ir.getInt64(i * c.item.lanes())));
    if (stored == nullptr) return c.ir.CreateAlignedLoad(element, place, alignment);
    return c.ir.CreateAlignedStore(stored, place, alignment);
  };
  const Align natural = c.item.layout().getABITypeAlign(element);
  const Align ofStart(stored != nullptr || c[0]->getType()->getPointerAddressSpace() == kLocalSpace ? 16 : 4);
  if (i > 0 || ofStart <= natural) return access(natural);
  Instruction* next = &*c.ir.GetInsertPoint();
  std::array<Instruction*, 2> ends{};
  SplitBlockAndInsertIfThenElse(c.ir.CreateIsNull(c.item.lane()), next, ends.data(), &ends[1]);
  c.ir.SetInsertPoint(ends[0]);
  Value* first = access(ofStart);
  c.ir.SetInsertPoint(ends[1]);
  Value* other = access(natural);
  c.ir.SetInsertPoint(next);
  if (stored != nullptr) return nullptr;
  PHINode* read = c.ir.CreatePHI(element, 2);
  read->addIncoming(first, ends[0]->getParent());
  read->addIncoming(other, ends[1]->getParent());
  return read;
}

enum class BlockMove { Read, ReadPacked, ReadTransposed, Prefetch, Write };

// `count` blocks side by side, each of `width` x `height` elements.
struct BlockShape {
  BlockMove move;
  uint64_t elementBytes;
  uint64_t width;
  uint64_t height;
  uint64_t count;
  uint32_t lanes = 0;
};

// The rules are the host's. `surface` is the operand of the base, which the width, height, pitch and start
// follow.
void checkSurface(Call c, const BlockShape& shape, size_t surface, Value* column) {
  std::vector<Block>& blocks = c.item.description.blocks;
  blocks.push_back(
      {static_cast<uint32_t>(shape.elementBytes), shape.lanes, sourceOf(c.ir.getCurrentDebugLocation())});
  c.onlyIf(c.ir.CreateIsNull(c.item.lane()), [&] {
    c.item.call(kCheckBlockSymbol, c.ir.getVoidTy(),
                {c.ir.getInt32(blocks.size() - 1), c.ir.CreatePtrToInt(c[surface], c.ir.getInt64Ty()),
                 c.integer(surface + 1), c.integer(surface + 2), c.integer(surface + 3), column});
  });
}

// The lanes take turns along the rows of the block, as it is after packing or transposing. What lies outside
// the surface reads as 0, and is not written. `own` is the operand that points to the lane's share.
Value* moveBlocks(Call c, const BlockShape& shape, size_t surface, size_t own) {
  constexpr uint64_t kLongestSide = 256;
  IRBuilder<>& ir = c.ir;
  require(isPowerOf2_64(shape.elementBytes) &&
              shape.elementBytes <= (shape.move == BlockMove::ReadPacked ? 2 : 8) &&
              std::max({shape.width - 1, shape.height - 1, shape.count - 1}) < kLongestSide &&
              componentsOf(c[surface + 4]->getType()) == 2,
          Problem::BadModel, "{} has an impossible shape.", c.name);
  const auto start = [&](unsigned axis) {
    return ir.CreateSExt(c.component(c[surface + 4], axis), ir.getInt64Ty());
  };
  checkSurface(c, shape, surface, start(0));
  if (shape.move == BlockMove::Prefetch) return nullptr;
  const bool transposes = shape.move == BlockMove::ReadTransposed;
  const uint64_t packed = shape.move == BlockMove::ReadPacked ? 4 / shape.elementBytes : 1;
  const uint64_t across = PowerOf2Ceil(transposes ? shape.height : shape.width);
  // SPIR-V gives a lane neighbouring elements of a long row. Triton's code shows that OpenCL's transposing
  // function deals them out.
  const uint64_t run = transposes && shape.lanes != 0 ? 1 : divideCeil(across, c.item.lanes());
  const uint64_t share =
      divideCeil(across * (transposes ? shape.width : divideCeil(shape.height, packed)), c.item.lanes());
  Type* element = ir.getIntNTy(shape.elementBytes * 8);
  const auto times = [&](Value* x, uint64_t factor) { return ir.CreateMul(x, ir.getInt64(factor)); };
  const auto over = [&](Value* x, uint64_t divisor) { return ir.CreateUDiv(x, ir.getInt64(divisor)); };
  const auto within = [&](Value* x, uint64_t divisor) { return ir.CreateURem(x, ir.getInt64(divisor)); };
  c.repeat(shape.count * share * packed, [&](Value* i) {
    Value* slot = within(over(i, packed), share);
    Value* position = ir.CreateAdd(
        times(ir.CreateAdd(times(over(slot, run), c.item.lanes()), c.item.lane()), run), within(slot, run));
    Value* row = ir.CreateAdd(times(over(position, across), packed), within(i, packed));
    Value* column = within(position, across);
    if (transposes) std::swap(row, column);
    Value* y = ir.CreateAdd(start(1), row);
    Value* x =
        times(ir.CreateAdd(ir.CreateAdd(start(0), times(over(i, share * packed), shape.width)), column),
              shape.elementBytes);
    Value* mine = ir.CreateGEP(element, c[own], i);
    if (shape.move != BlockMove::Write) ir.CreateStore(Constant::getNullValue(element), mine);
    c.onlyIf(ir.CreateAnd({ir.CreateICmpULT(row, ir.getInt64(shape.height)),
                           ir.CreateICmpULT(column, ir.getInt64(shape.width)),
                           ir.CreateICmpULT(y, c.integer(surface + 2)),
                           ir.CreateICmpULT(x, c.integer(surface + 1))}),
             [&] {
               Value* theirs = ir.CreateGEP(ir.getInt8Ty(), c[surface],
                                            ir.CreateAdd(ir.CreateMul(y, c.integer(surface + 3)), x));
               const bool writes = shape.move == BlockMove::Write;
               ir.CreateAlignedStore(ir.CreateAlignedLoad(element, writes ? mine : theirs, Align(1)),
                                     writes ? theirs : mine, Align(1));
             });
  });
  return nullptr;
}

}  // namespace

bool isBlock2dFunction(StringRef symbol) {
  return symbol.contains("intel_sub_group_2d_block_") || symbol.contains("Subgroup2DBlock");
}

Lowering findBlockFunction(StringRef name) {
  static const Regex pattern(
      "^intel_sub_group_2d_block_(read|read_transform|read_transpose|prefetch|write)_([0-9]{1,2})b_([0-9]{1,"
      "3})r([0-9]{1,3})x([0-9])c$");
  constexpr std::array kMoves = {"read", "read_transform", "read_transpose", "prefetch", "write"};
  SmallVector<StringRef> parts;
  if (!pattern.match(name, &parts)) return {};
  const auto number = [&](size_t part) { return std::stoul(parts[part].str()); };
  const BlockShape shape{static_cast<BlockMove>(find(kMoves, parts[1]) - kMoves.begin()),
                         number(2) / 8,
                         number(4),
                         number(3),
                         number(5),
                         16};
  return [shape](Call c) { return moveBlocks(c, shape, 0, 5); };
}

void addBlockFunctions(Lowerings& table) {
  table["SubgroupBlockReadINTEL"] = [](Call c) {
    return c.eachComponent(c.type, [&](unsigned i) { return accessBlock(c, c.type->getScalarType(), i); });
  };
  table["SubgroupBlockWriteINTEL"] = [](Call c) {
    for (unsigned i = 0; i < componentsOf(c[1]->getType()); ++i)
      accessBlock(c, c[1]->getType()->getScalarType(), i, c.component(c[1], i));
    return nullptr;
  };
  using enum BlockMove;
  for (const auto& row : std::to_array<std::pair<std::string, BlockMove>>({{"Load", Read},
                                                                           {"LoadTransform", ReadPacked},
                                                                           {"LoadTranspose", ReadTransposed},
                                                                           {"Prefetch", Prefetch},
                                                                           {"Store", Write}})) {
    table["Subgroup2DBlock" + row.first + "INTEL"] = [move = row.second](Call c) {
      return moveBlocks(c, {move, c.constant(0), c.constant(1), c.constant(2), c.constant(3)},
                        move == Write ? 5 : 4, move == Write ? 4 : 9);
    };
  }
}

}  // namespace zesim::sim::jit
