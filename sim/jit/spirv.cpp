#include "sim/jit/spirv.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "sim/core/text/error.h"

namespace zesim::sim::jit {
namespace {

using Words = std::vector<uint32_t>;
using Instruction = std::span<uint32_t>;

// From the SPIR-V specification.
constexpr uint32_t kMagic = 0x07230203;
constexpr size_t kHeaderWords = 5;
constexpr uint32_t kVersion14 = 0x00010400;
constexpr uint32_t kVersion16 = 0x00010600;
constexpr uint32_t kMostIds = 4'194'303;
enum Op : uint16_t {
  Name = 5,
  MemoryModel = 14,
  TypeInt = 21,
  TypeFloat = 22,
  SpecConstantTrue = 48,
  SpecConstantFalse = 49,
  SpecConstant = 50,
  Function = 54,
  FunctionEnd = 56,
  Decorate = 71,
};
enum Decoration : uint32_t { SpecId = 1, BuiltIn = 11, LinkageAttributes = 41 };
constexpr uint32_t kImport = 1;
constexpr uint32_t kPhysical64 = 2;
constexpr uint32_t kOpenClModel = 2;

uint16_t opOf(Instruction instruction) { return static_cast<uint16_t>(instruction[0]); }

bool is(Instruction instruction, Op op, size_t fewestWords) {
  return opOf(instruction) == op && instruction.size() >= fewestWords;
}

bool decorates(Instruction instruction, Decoration decoration) {
  return is(instruction, Decorate, 4) && instruction[2] == decoration;
}

std::vector<Instruction> splitInstructions(Words& words) {
  std::vector<Instruction> instructions;
  for (size_t at = kHeaderWords; at < words.size(); at += instructions.back().size()) {
    const size_t length = words[at] >> 16U;
    require(
        length > 0 && length <= words.size() - at, Problem::BadModel,
        "The SPIR-V is damaged or cut short: the instruction at word {} claims {} words, and {} are left.",
        at, length, words.size() - at);
    instructions.emplace_back(&words[at], length);
  }
  require(
      std::ranges::count(instructions, Function, opOf) == std::ranges::count(instructions, FunctionEnd, opOf),
      Problem::BadModel, "The SPIR-V is damaged or cut short: a function has no end.");
  return instructions;
}

void checkMemoryModel(const std::vector<Instruction>& instructions) {
  const auto model =
      std::ranges::find_if(instructions, [](Instruction each) { return is(each, MemoryModel, 3); });
  require(model != instructions.end(), Problem::BadModel,
          "The SPIR-V is damaged or cut short: it has no memory model.");
  require((*model)[1] == kPhysical64 && (*model)[2] == kOpenClModel, Problem::BadModel,
          "The SPIR-V is not a 64-bit OpenCL kernel. Compile it for the target spir64.");
}

void specialize(const std::vector<Instruction>& instructions, const SpecializationConstants& constants) {
  std::map<uint32_t, const void*> values;
  std::map<uint32_t, uint32_t> typeBytes;
  for (const Instruction each : instructions) {
    if (decorates(each, SpecId) && constants.contains(each[3])) values[each[1]] = constants.at(each[3]);
    if (is(each, TypeInt, 3) || is(each, TypeFloat, 3)) typeBytes[each[1]] = std::min(each[2] / 8, 8U);
    if (each.size() < 3 || !values.contains(each[2])) continue;
    if (is(each, SpecConstant, 4)) {
      std::ranges::fill(each.subspan(3), 0);
      std::memcpy(&each[3], values[each[2]],
                  std::min<size_t>(typeBytes[each[1]], each.subspan(3).size_bytes()));
    } else if (is(each, SpecConstantTrue, 3) || is(each, SpecConstantFalse, 3)) {
      each[0] = each.size() << 16U |
                (*static_cast<const char*>(values[each[2]]) != 0 ? SpecConstantTrue : SpecConstantFalse);
    }
  }
}

void appendImport(Words& words, uint32_t id, const std::string& name) {
  const size_t nameWords = name.size() / 4 + 1;
  words.insert(words.end(),
               {static_cast<uint32_t>((nameWords + 4) << 16U | Decorate), id, LinkageAttributes});
  words.resize(words.size() + nameWords);
  std::memcpy(&words[words.size() - nameWords], name.data(), name.size());
  words.push_back(kImport);
}

}  // namespace

std::string prepareSpirv(std::span<const std::byte> module, const SpecializationConstants& constants) {
  Words words(module.size() / 4);
  std::copy_n(module.begin(), words.size() * 4, reinterpret_cast<std::byte*>(words.data()));
  require(words.size() > kHeaderWords && words[0] == kMagic, Problem::BadModel,
          "The module is not SPIR-V: it does not start with its magic number.");
  require(module.size() % 4 == 0 && words[3] <= kMostIds, Problem::BadModel,
          "The SPIR-V is damaged or cut short.");
  require(words[1] <= kVersion16, Problem::BadModel, "There is no SPIR-V version {:#x}.", words[1]);
  const std::vector<Instruction> instructions = splitInstructions(words);
  checkMemoryModel(instructions);
  specialize(instructions, constants);

  std::map<uint32_t, uint32_t> builtIns;
  for (const Instruction each : instructions) {
    if (decorates(each, BuiltIn)) builtIns[each[1]] = each[3];
  }
  Words prepared(words.begin(), words.begin() + kHeaderWords);
  // Later versions change nothing that a kernel uses.
  prepared[1] = std::min(prepared[1], kVersion14);
  // The translator aborts on a built-in variable that is indexed through a pointer, so it sees plain imports.
  for (const Instruction each : instructions) {
    if (decorates(each, BuiltIn)) {
      appendImport(prepared, each[1], fmt::format("{}{}", kBuiltInVariable, each[3]));
    } else if (!(is(each, Name, 2) || decorates(each, LinkageAttributes)) || !builtIns.contains(each[1])) {
      prepared.insert(prepared.end(), each.begin(), each.end());
    }
  }
  return {reinterpret_cast<const char*>(prepared.data()), prepared.size() * 4};
}

}  // namespace zesim::sim::jit
