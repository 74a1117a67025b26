#pragma once

#include <llvm/IR/Constants.h>

#include <map>
#include <optional>
#include <unordered_map>

#include "sim/core/text/error.h"
#include "sim/jit/common/words.h"
#include "sim/jit/reader/opcodes.h"
#include "sim/jit/reader/reader.h"

namespace zesim::sim::jit {

using Id = uint32_t;

// LLVM's own checks are compiled out, so whatever its functions rely on is checked first.
void valid(bool condition, const char* otherwise);

// What LLVM's type does not say of SPIR-V's.
struct SpirvType {
  llvm::Type* type = nullptr;
  Id pointee = 0;       // 0 for an untyped pointer
  bool isBf16 = false;  // its numbers, which LLVM holds as i16
  uint32_t rows = 0;    // of a cooperative matrix
  uint32_t columns = 0;
  uint64_t scalars = 1;  // in a value of it, or at least as many as the largest that zesim takes
  uint32_t depth = 0;
};

// What a module declares outside its functions. Its functions throw Problem::BadModel for a wrong id, and
// Problem::NotSimulated for one whose declaration is not simulated.
class ModuleScope {
 public:
  explicit ModuleScope(llvm::Module& into) : module(into) {}

  // Notes an instruction's result, or the name or decoration that it gives. All are noted before any is
  // declared.
  void note(const Words& instruction);
  void declareType(const Words& instruction);
  void define(Id id, llvm::Constant* value) { constants_[id] = value; }
  void markAsNotSimulated(Id id, std::string reason) { obstacles_[id] = std::move(reason); }

  [[nodiscard]] const SpirvType& type(Id id) const;
  // One that a value or a variable can have.
  [[nodiscard]] llvm::Type* sizedType(Id id) const;
  [[nodiscard]] const SpirvType& typeOf(Id value) const;
  [[nodiscard]] llvm::Type* pointeeOf(const SpirvType& pointer) const;
  // Null if the id is not declared at this level.
  [[nodiscard]] llvm::Constant* findConstant(Id id) const;
  [[nodiscard]] llvm::Constant* constant(Id id) const;
  [[nodiscard]] uint64_t number(Id id) const;
  [[nodiscard]] const Words& definition(Id id) const;
  [[nodiscard]] std::string name(Id id) const;
  // Its operands.
  [[nodiscard]] std::optional<Words> decoration(Id id, uint32_t which) const;
  [[nodiscard]] std::vector<Words> decorations(Id id, uint32_t which) const;
  // As decorated, or else as its type has it.
  [[nodiscard]] llvm::Align alignmentOf(Id variable, llvm::Type* type) const;
  [[nodiscard]] uint64_t bytesOf(llvm::Type* type) const {
    return module.getDataLayout().getTypeAllocSize(type);
  }

  llvm::Module& module;

 private:
  [[nodiscard]] SpirvType makeType(const Words& instruction) const;
  [[nodiscard]] SpirvType makeAggregate(const Words& instruction) const;
  [[nodiscard]] SpirvType makeVector(const Words& instruction) const;
  void refuseIfNotSimulated(Id id) const;

  std::unordered_map<Id, Words> definitions_;
  std::unordered_map<Id, Words> names_;
  std::unordered_map<Id, std::vector<Words>> decorations_;
  std::unordered_map<Id, SpirvType> types_;
  std::unordered_map<Id, llvm::Constant*> constants_;
  std::unordered_map<Id, std::string> obstacles_;
  std::optional<uint32_t> unknownOpcode_;  // outside functions. It may define any id
  bool isInFunctions_ = false;
};

// Throws Problem::NotSimulated for one that a kernel does not have.
unsigned addressSpaceOf(uint32_t storageClass);
llvm::Align alignmentFrom(uint64_t bytes);
// 0 for a scalar.
uint64_t countOfMembers(const llvm::Type* type);
llvm::Type* typeOfMember(llvm::Type* whole, uint32_t index);

}  // namespace zesim::sim::jit
