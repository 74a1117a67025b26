#include "sim/core/text/error.h"
#include "sim/jit/compiler/item/llvm_version.h"
#include "sim/jit/reader/reader.h"
#include "tests/fuzz/parsers.h"

namespace zesim::fuzz {

bool spirvModule(std::string_view input) try {
  llvm::LLVMContext context;
  sim::jit::useOpaquePointers(context);
  sim::jit::readSpirv(std::as_bytes(std::span(input)), context, llvm::DataLayout("e-i64:64"));
  return true;
} catch (const sim::Error&) {
  return false;
}

}  // namespace zesim::fuzz
