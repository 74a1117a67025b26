#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Linker/Linker.h>

#include "sim/jit/compiler/built_ins/built_in.h"
#include "sim/jit/compiler/item/llvm_version.h"
#include "sim/jit/compiler/outline.h"
#include "sim/jit/compiler/processor.h"
#include "sim/jit/compiler/steps.h"

namespace zesim::sim::jit {
namespace {

using namespace llvm;

std::unique_ptr<Module> readAndLink(LLVMContext& context, const std::vector<std::string>& spirv,
                                    const TargetMachine& processor) {
  std::unique_ptr<Module> linked;
  for (size_t i = 0; i < spirv.size(); ++i) {
    std::unique_ptr<Module> module =
        readSpirv(std::as_bytes(std::span(spirv[i])), context, processor.createDataLayout(), i);
    module->setTargetTriple(tripleOf(processor));
    // A library's own version would only note the failure in memory, for a runtime that no longer looks
    // there.
    for (Function& function : *module) {
      if (is_contained(kAssertFunctions, function.getName())) function.deleteBody();
    }
    if (!linked) {
      linked = std::move(module);
    } else {
      require(!Linker::linkModules(*linked, std::move(module)), Problem::BadModel,
              "The modules cannot be linked.");
    }
  }
  return linked;
}

// Program-scope variables get symbols, by which each kernel finds them.
std::vector<Variable> exportVariables(Module& module) {
  constexpr uint64_t kMostBytes = uint64_t{1} << 28U;
  std::vector<Variable> variables;
  for (GlobalVariable& variable : module.globals()) {
    if (variable.isDeclaration() || variable.getAddressSpace() == kLocalSpace) continue;
    const auto text = [&](const char* attribute) {
      return variable.getAttribute(attribute).getValueAsString().str();
    };
    const uint64_t bytes = module.getDataLayout().getTypeAllocSize(variable.getValueType());
    simulated(bytes <= kMostBytes, "The variable '{}' has more than {} bytes.", text(kVariableName),
              kMostBytes);
    variable.setName(kVariableSymbol + std::to_string(variables.size()));
    variable.setLinkage(GlobalValue::ExternalLinkage);
    variables.push_back({text(kVariableName), bytes, variable.isConstant(), text(kHostName)});
  }
  return variables;
}

Image layOutVariables(Module& module, TargetMachine& processor) {
  const auto functions = make_pointer_range(module);
  eraseFunctions({functions.begin(), functions.end()});
  StripDebugInfo(module);
  // So that zeros take no room in the image.
  for (GlobalVariable& variable : module.globals()) variable.setConstant(false);
  return makeImage(module, processor);
}

}  // namespace

CompiledModule compileModule(const std::vector<std::string>& spirv) {
  const std::unique_ptr<TargetMachine> processor = hostProcessor();
  LLVMContext context;
  useOpaquePointers(context);
  const std::unique_ptr<Module> module = readAndLink(context, spirv, *processor);
  CompiledModule compiled;
  for (Function* kernel : kernelsOf(*module)) compiled.kernels.push_back(outlineOf(*kernel));
  for (const GlobalObject& object : module->global_objects()) {
    if (object.isDeclaration() && !object.use_empty() && !isBuiltIn(object.getName()))
      compiled.undefined.push_back(object.getName().str());
  }
  if (!compiled.undefined.empty()) return compiled;
  compiled.variables = exportVariables(*module);
  raw_string_ostream stream(compiled.bitcode);
  WriteBitcodeToFile(*module, stream);
  if (!compiled.variables.empty()) compiled.data = layOutVariables(*module, *processor);
  return compiled;
}

}  // namespace zesim::sim::jit
