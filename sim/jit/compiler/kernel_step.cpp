#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Passes/PassBuilder.h>

#include "sim/jit/compiler/item/llvm_version.h"
#include "sim/jit/compiler/item/passes.h"
#include "sim/jit/compiler/outline.h"
#include "sim/jit/compiler/processor.h"
#include "sim/jit/compiler/steps.h"

namespace zesim::sim::jit {
namespace {

using namespace llvm;

class Optimizer {
 public:
  explicit Optimizer(TargetMachine& target) : builder_(&target, tuning()) {
    builder_.registerModuleAnalyses(modules_);
    builder_.registerCGSCCAnalyses(callGraphs_);
    builder_.registerFunctionAnalyses(functions_);
    builder_.registerLoopAnalyses(loops_);
    builder_.crossRegisterProxies(loops_, functions_, callGraphs_, modules_);
  }

  void promote(Function& function) {
    FunctionPassManager passes;
    cantFail(builder_.parsePassPipeline(passes, kPromotion));
    passes.run(function, functions_);
    functions_.clear();
  }
  void optimize(Module& module) {
    // Private arrays can be promoted only once their loops are unrolled and their checks folded, so this goes
    // twice.
    createModuleToFunctionPassAdaptor(
        builder_.buildFunctionSimplificationPipeline(OptimizationLevel::O2, ThinOrFullLTOPhase::None))
        .run(module, modules_);
    modules_.clear();
    builder_.buildPerModuleDefaultPipeline(OptimizationLevel::O2).run(module, modules_);
  }
  // Only what the code generator needs.
  void lower(Module& module) { builder_.buildO0DefaultPipeline(OptimizationLevel::O0).run(module, modules_); }

 private:
  static PipelineTuningOptions tuning() {
    PipelineTuningOptions options;
    options.SLPVectorization = true;
    return options;
  }

  LoopAnalysisManager loops_;
  FunctionAnalysisManager functions_;
  CGSCCAnalysisManager callGraphs_;
  ModuleAnalysisManager modules_;
  PassBuilder builder_;
};

// The code generator's time grows faster than the length of a block.
void shortenBlocks(Module& module) {
  constexpr size_t kLongest = 100;
  for (Function& function : module) {
    size_t length = 0;
    const std::vector<Instruction*> all = instructionsOf(function);
    for (Instruction* each : reverse(all)) {
      length = each->isTerminator() || isa<PHINode, AllocaInst>(each) ? 0 : length + 1;
      if (length % kLongest == kLongest - 1) each->getParent()->splitBasicBlock(each);
    }
  }
}

// The variables lie in the module's own image, and the source's functions have been inlined.
void dropSource(Module& module, const std::vector<Function*>& source) {
  eraseFunctions(source);
  cantFail(module.materializeAll());
  for (GlobalVariable& variable : module.globals()) {
    variable.setInitializer(nullptr);
    variable.setLinkage(GlobalValue::ExternalLinkage);
    variable.setDSOLocal(false);
    // The host can write even to a constant.
    variable.setConstant(false);
  }
  StripDebugInfo(module);
}

void verifyLowered(const Module& module) {
  std::string problems;
  raw_string_ostream stream(problems);
  const bool isBroken = verifyModule(module, &stream);
  require(!isBroken, Problem::BadModel, "The module is invalid: {}", problems);
}

}  // namespace

CompiledKernel compileKernel(const std::string& bitcode, size_t number, const ExtraChecks& checks) {
  const std::unique_ptr<TargetMachine> processor = hostProcessor();
  LLVMContext context;
  useOpaquePointers(context);
  const std::unique_ptr<Module> module = cantFail(getLazyBitcodeModule({bitcode, ""}, context, true));
  const auto functions = make_pointer_range(*module);
  const std::vector<Function*> source(functions.begin(), functions.end());
  Function& kernel = *kernelsOf(*module).at(number);
  CompiledKernel compiled{{outlineOf(kernel)}};
  compiled.description.checks = checks;
  for (Function* function : reachedFrom(kernel)) {
    simulated(!function->hasFnAttribute(kObstacle), "{}",
              function->getFnAttribute(kObstacle).getValueAsString().str());
    defuse(*function, checks.uninitialised);
  }

  Optimizer optimizer(*processor);
  WorkItem item(makeItemFunction(kernel, compiled.description), compiled.description);
  placeVariables(item);
  lowerBuiltIns(item);
  optimizer.promote(item.function);
  settleUnwritten(item);
  keepLanesInStep(item);
  findLatitude(item);
  markLoops(item);
  limitLoops(item);
  deferReadsAhead(item);
  if (checks.watchKernels()) insertWatches(item);
  const bool isLarge = insertChecks(item);
  stripDebugInfo(item.function);
  item.ir.SetCurrentDebugLocation({});
  makeEntry(item, isLarge);
  dropSource(*module, source);
  verifyLowered(*module);
  if (isLarge) {
    optimizer.lower(*module);
    shortenBlocks(*module);
    processor->setOptLevel(kQuickestCodeGeneration);
  } else {
    optimizer.optimize(*module);
  }
  compiled.code = makeImage(*module, *processor);
  return compiled;
}

}  // namespace zesim::sim::jit
