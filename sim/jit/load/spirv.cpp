#include "sim/jit/load/spirv.h"

#include <algorithm>
#include <cstring>
#include <spirv/unified1/spirv.hpp>

#include "sim/jit/common/words.h"

namespace zesim::sim::jit {
namespace {

void specialize(std::span<uint32_t> module, const SpecializationConstants& constants) {
  std::map<uint32_t, const void*> values;
  std::map<uint32_t, uint32_t> typeBytes;
  for (const Words& each : splitInstructions(module)) {
    if (each.op == spv::OpDecorate && each[1] == spv::DecorationSpecId && constants.contains(each[2]))
      values[each[0]] = constants.at(each[2]);
    if (each.op == spv::OpTypeInt || each.op == spv::OpTypeFloat)
      typeBytes[each[0]] = std::min(each[1] / 8, 8U);
    if (each.size() < 2 || !values.contains(each[1])) continue;
    const std::span<uint32_t> whole =
        module.subspan(each.operands.data() - module.data() - 1, each.size() + 1);
    if (each.op == spv::OpSpecConstant) {
      const std::span<uint32_t> number = whole.subspan(3);
      std::ranges::fill(number, 0);
      std::memcpy(number.data(), values[each[1]], std::min<size_t>(typeBytes[each[0]], number.size_bytes()));
    } else if (each.op == spv::OpSpecConstantTrue || each.op == spv::OpSpecConstantFalse) {
      whole[0] = whole.size() << spv::WordCountShift |
                 (*static_cast<const char*>(values[each[1]]) != 0 ? spv::OpSpecConstantTrue
                                                                  : spv::OpSpecConstantFalse);
    }
  }
}

std::string instructionFor(std::string_view mark) {
  std::string text = std::string(4, '\0') + "zesim." + std::string(mark);
  text.resize((text.size() / 4 + 1) * 4);
  const uint32_t first = text.size() / 4 << spv::WordCountShift | spv::OpSourceExtension;
  std::memcpy(text.data(), &first, sizeof first);
  return text;
}

}  // namespace

std::string prepareSpirv(std::span<const std::byte> module, const SpecializationConstants& constants) {
  std::vector<uint32_t> words = wordsOf(module);
  specialize(words, constants);
  return {reinterpret_cast<const char*>(words.data()), words.size() * 4};
}

void addMark(std::string& module, std::string_view mark) { module += instructionFor(mark); }

bool hasMark(std::string_view module, std::string_view mark) {
  return module.find(instructionFor(mark)) != std::string_view::npos;
}

}  // namespace zesim::sim::jit
