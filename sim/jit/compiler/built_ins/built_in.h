#pragma once

#include <functional>
#include <map>

#include "sim/jit/compiler/item/work_item.h"

namespace zesim::sim::jit {

// A call of a built-in, which is being replaced.
struct BuiltInCall {
  WorkItem& item;
  llvm::IRBuilder<>& ir;
  std::string name;    // "ConvertFToS", or for OpenCL.std "ocl_exp"
  std::string suffix;  // "_Rint4_sat_rte", or empty
  llvm::Type* type;
  std::vector<Value*> operands;

  Value* operator[](size_t index) const;
  [[nodiscard]] uint64_t constant(size_t index) const;
  // SPIR-V's booleans arrive as i1 or i8.
  [[nodiscard]] Value* truth(size_t index) const { return ir.CreateIsNotNull((*this)[index]); }
  [[nodiscard]] Value* fromTruth(Value* truth) const { return ir.CreateZExt(truth, type); }
  [[nodiscard]] Value* real(double value) const { return llvm::ConstantFP::get(type, value); }
  Value* intrinsic(llvm::Intrinsic::ID id, llvm::ArrayRef<Value*> arguments) const {
    return ir.CreateIntrinsic(id, {arguments[0]->getType()}, arguments);
  }

  // As an i64, with its sign.
  [[nodiscard]] Value* integer(size_t index) const;
  // Emits a loop over the i64 values from `first` on that are below `end`.
  void repeat(Value* first, Value* end, Value* step, llvm::function_ref<void(Value*)> body) const;
  void repeat(uint64_t count, llvm::function_ref<void(Value*)> body) const {
    repeat(ir.getInt64(0), ir.getInt64(count), ir.getInt64(1), body);
  }
  void onlyIf(Value* condition, llvm::function_ref<void()> body) const;

  // A vector of `result` from each of its components, or the one scalar.
  Value* eachComponent(llvm::Type* result, const std::function<Value*(unsigned)>& make) const;
  // A scalar is each of its own components.
  Value* component(Value* value, unsigned index) const;
};

using Call = const BuiltInCall&;

// Emits the replacement, and gives its result, which is null if it has none.
using Lowering = std::function<Value*(const BuiltInCall&)>;
using Lowerings = std::map<std::string, Lowering>;

void addFloatFunctions(Lowerings& table);
void addIntegerFunctions(Lowerings& table);
void addConversions(Lowerings& table);
void addMemoryFunctions(Lowerings& table);
void addGroupFunctions(Lowerings& table);
void addBlockFunctions(Lowerings& table);
void addMatrixFunctions(Lowerings& table);
// These are too many for the table, since their names hold their shapes. Each gives nothing for another name.
Lowering findBlockFunction(llvm::StringRef name);
Lowering findMatrixFunction(llvm::StringRef name);

// What C's libraries for devices call when an assert fails.
inline constexpr std::array<llvm::StringLiteral, 2> kAssertFunctions = {"__assert_fail",
                                                                        "__devicelib_assert_fail"};

// Whether the name is that of something which a device provides, and no module can.
bool isBuiltIn(llvm::StringRef name);
bool isBlock2dFunction(llvm::StringRef symbol);
// The size of sub-group that a multiply-accumulate instruction is for. 0 for another function.
uint32_t matrixLanesOf(const llvm::Function& function);

// As in SPIR-V.
enum class Rounding { Nearest, TowardsZero, Up, Down };
// From floats, or from integers that are signed if `isSigned`.
Value* convertToFloat(const BuiltInCall& call, Value* from, llvm::Type* type, Rounding rounding,
                      bool isSigned = true);
// An integer as the nearest that the call's result can hold.
Value* saturate(const BuiltInCall& call, Value* from, bool fromSigned, bool toSigned);
Value* floatToBf16(llvm::IRBuilder<>& ir, Value* x);
Value* bf16ToFloat(llvm::IRBuilder<>& ir, Value* bits);
// The next float above or below.
Value* neighbour(llvm::IRBuilder<>& ir, Value* x, Value* up);

}  // namespace zesim::sim::jit
