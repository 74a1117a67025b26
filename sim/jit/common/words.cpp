#include "sim/jit/common/words.h"

#include <algorithm>
#include <spirv/unified1/spirv.hpp>

#include "sim/core/text/error.h"

namespace zesim::sim::jit {

Words Words::from(size_t index, size_t fewest) const {
  if (index + fewest > size())
    fail(Problem::BadModel, "The SPIR-V is invalid: an instruction with opcode {} has too few operands.", op);
  return {op, operands.subspan(index)};
}

std::string Words::text(size_t index) const {
  const std::span<const uint32_t> rest = from(index, 1).operands;
  const std::string_view letters(reinterpret_cast<const char*>(rest.data()), rest.size_bytes());
  return std::string(letters.substr(0, letters.find('\0')));
}

std::vector<uint32_t> wordsOf(std::span<const std::byte> module) {
  constexpr uint32_t kVersion16 = 0x00010600;
  constexpr uint32_t kMostIds = 4'194'303;
  std::vector<uint32_t> words(module.size() / 4);
  std::copy_n(module.begin(), words.size() * 4, reinterpret_cast<std::byte*>(words.data()));
  require(words.size() > kHeaderWords && words[0] == spv::MagicNumber, Problem::BadModel,
          "The module is not SPIR-V: it does not start with its magic number.");
  require(module.size() % 4 == 0 && words[3] <= kMostIds, Problem::BadModel,
          "The SPIR-V is damaged or cut short.");
  require(words[1] <= kVersion16, Problem::BadModel, "There is no SPIR-V version {:#x}.", words[1]);
  return words;
}

std::vector<Words> splitInstructions(std::span<const uint32_t> module) {
  std::vector<Words> instructions;
  for (size_t at = kHeaderWords; at < module.size(); at += instructions.back().size() + 1) {
    const size_t length = module[at] >> spv::WordCountShift;
    require(
        length > 0 && length <= module.size() - at, Problem::BadModel,
        "The SPIR-V is damaged or cut short: the instruction at word {} claims {} words, and {} are left.",
        at, length, module.size() - at);
    instructions.push_back({module[at] & spv::OpCodeMask, module.subspan(at + 1, length - 1)});
  }
  require(std::ranges::count(instructions, spv::OpFunction, &Words::op) ==
              std::ranges::count(instructions, spv::OpFunctionEnd, &Words::op),
          Problem::BadModel, "The SPIR-V is damaged or cut short: a function has no end.");
  const auto model = std::ranges::find(instructions, spv::OpMemoryModel, &Words::op);
  require(model != instructions.end(), Problem::BadModel,
          "The SPIR-V is damaged or cut short: it has no memory model.");
  require((*model)[0] == spv::AddressingModelPhysical64 && (*model)[1] == spv::MemoryModelOpenCL,
          Problem::BadModel, "The SPIR-V is not a 64-bit OpenCL kernel. Compile it for the target spir64.");
  return instructions;
}

}  // namespace zesim::sim::jit
