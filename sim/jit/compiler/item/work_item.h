#pragma once

#include <fmt/format.h>

#include "sim/core/text/error.h"
#include "sim/jit/common/description.h"
#include "sim/jit/compiler/item/ir_helpers.h"
#include "sim/jit/reader/reader.h"

namespace zesim::sim::jit {

// Calls that the passes leave for later ones. None reaches the object.
// i64(i64 address, i32 origin, i64 start, i64 span): the address, with what it may reach.
inline constexpr const char* kOriginMarker = "zesim.marker.origin";
// i1(i64 address)
inline constexpr const char* kIsPrivateMarker = "zesim.marker.private";
// i64(i64 collective, i64 value, i64 operand, i64 round)
inline constexpr const char* kSuspendMarker = "zesim.marker.suspend";
// ptr(), with the variable's name as its kUnwritten
inline constexpr const char* kUnwrittenMarker = "zesim.marker.unwritten";

// Metadata on an access to memory of zesim's own, which needs no check.
inline constexpr const char* kOwnAccess = "zesim.own";
// And on a load of which deferReadsAhead() takes care.
inline constexpr const char* kReadAhead = "zesim.ahead";
// And on a value or a fill that stands for a private variable that is unwritten: its name.
inline constexpr const char* kUnwritten = "zesim.unwritten";

// One kernel as a function of one work-item, an ItemFunction, while the passes work on it.
struct WorkItem {
  WorkItem(llvm::Function& itemFunction, KernelDescription& kernel)
      : function(itemFunction), description(kernel), ir(itemFunction.getContext()) {}

  llvm::Function& function;
  KernelDescription& description;
  llvm::IRBuilder<> ir;
  bool asksForLane = false;  // the kernel itself does

  [[nodiscard]] const llvm::DataLayout& layout() const { return function.getParent()->getDataLayout(); }
  [[nodiscard]] Value* group() const { return function.getArg(0); }
  [[nodiscard]] Value* state() const { return function.getArg(1); }

  // The size of a sub-group, on which the kernel then depends.
  [[nodiscard]] uint64_t lanes() const {
    description.usesSubGroupSize = true;
    return description.subGroupSize;
  }

  // Within the GroupState, and within the ItemState. Both emit at the builder's place.
  Value* addressOfField(size_t offset) { return atOffset(ir, group(), offset); }
  Value* addressInState(size_t offset) { return atOffset(ir, state(), offset); }

  // These all emit there too, and give i64.
  Value* field(size_t offset) { return field(ir.getInt64(offset)); }
  Value* field(Value* offset);
  Value* along(size_t triple, unsigned axis) { return field(triple + axis * sizeof(uint64_t)); }
  Value* localId(unsigned axis) { return ir.CreateZExt(function.getArg(2 + axis), ir.getInt64Ty()); }
  // The position of a local id within the group.
  Value* flatten(Value* x, Value* y, Value* z);
  Value* localIndex() { return flatten(localId(0), localId(1), localId(2)); }
  Value* itemsPerGroup();
  Value* lane() { return ir.CreateURem(localIndex(), ir.getInt64(lanes())); }
  Value* itemsInSubGroup();
  Value* withOrigin(Value* address, uint32_t origin, Value* start, Value* span);
  Value* suspend(Collective collective, Value* value, Value* operand);

  // Declares the function if need be.
  llvm::CallInst* call(const std::string& name, llvm::Type* result, llvm::ArrayRef<Value*> arguments);
  // Returns its origin.
  uint32_t addVariable(std::string_view kind, llvm::StringRef name, uint64_t bytes, bool isConstant = false);
  [[nodiscard]] Collective& collectiveOf(const llvm::CallInst& suspendMarker) const;
  [[nodiscard]] std::vector<llvm::CallInst*> callsOf(llvm::StringRef name) const;
};

// Marks it kOwnAccess, and returns it.
llvm::Instruction* asOwnAccess(llvm::Instruction* access);

// Throws Problem::NotSimulated unless the condition holds.
template <typename... Args>
void simulated(bool condition, fmt::format_string<Args...> format, Args&&... args) {
  require(condition, Problem::NotSimulated, format, std::forward<Args>(args)...);
}

}  // namespace zesim::sim::jit
