#include "sim/gpu/kernels/module_input.h"

#include "sim/driver/objects/chain.h"
#include "sim/gpu/kernels/native_binary.h"
#include "sim/gpu/kernels/native_probe.h"
#include "sim/jit/load/spirv.h"

namespace zesim::sim {
namespace {

std::span<const std::byte> inputOf(const uint8_t* bytes, size_t size) {
  requirePointer(bytes, "the module");
  refuseUnless(size > 0, ZE_RESULT_ERROR_INVALID_SIZE, "The module's size is 0.");
  return std::as_bytes(std::span(bytes, size));
}

std::string prepare(const uint8_t* bytes, size_t size, const ze_module_constants_t* given,
                    const std::string& flags) {
  jit::SpecializationConstants constants;
  for (uint32_t i = 0; given != nullptr && i < given->numConstants; ++i) {
    requirePointer(given->pConstantIds, "the constants' ids");
    requirePointer(given->pConstantValues, "the constants' values");
    requirePointer(constants[given->pConstantIds[i]] = given->pConstantValues[i], "a constant");
  }
  std::string module = jit::prepareSpirv(inputOf(bytes, size), constants);
  for (const std::string_view flag : kModuleFlags) {
    if (flags.find(flag) != std::string::npos) jit::addMark(module, flag);
  }
  return module;
}

}  // namespace

std::vector<std::string> readSources(const ze_module_desc_t& descriptor) {
  if (descriptor.format == ZE_MODULE_FORMAT_NATIVE) {
    const std::span<const std::byte> binary = inputOf(descriptor.pInputModule, descriptor.inputSize);
    refuseIfForRealGpu(binary);
    return unpackModules(binary);
  }
  refuseUnless(descriptor.format == ZE_MODULE_FORMAT_IL_SPIRV, ZE_RESULT_ERROR_INVALID_ENUMERATION,
               "There is no module format {}.", static_cast<uint32_t>(descriptor.format));
  noteSpirvModule();
  const auto text = [](const char* flags) { return std::string(flags == nullptr ? "" : flags); };
  std::vector<std::string> sources;
  walkChain(descriptor.pNext, [&](Link link) {
    const auto* parts = link.as<ze_module_program_exp_desc_t>(ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC);
    for (uint32_t i = 0; parts != nullptr && i < parts->count; ++i) {
      requirePointer(parts->pInputModules, "the modules");
      requirePointer(parts->inputSizes, "the sizes");
      sources.push_back(prepare(parts->pInputModules[i], parts->inputSizes[i],
                                parts->pConstants == nullptr ? nullptr : parts->pConstants[i],
                                text(descriptor.pBuildFlags) +
                                    text(parts->pBuildFlags == nullptr ? nullptr : parts->pBuildFlags[i])));
    }
  });
  if (sources.empty())
    sources.push_back(prepare(descriptor.pInputModule, descriptor.inputSize, descriptor.pConstants,
                              text(descriptor.pBuildFlags)));
  return sources;
}

}  // namespace zesim::sim
