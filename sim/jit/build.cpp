#include "sim/jit/build.h"

#include <dlfcn.h>

#include <list>

#include "sim/core/system/disk_cache.h"
#include "sim/core/system/files.h"
#include "sim/core/text/error.h"
#include "sim/core/text/hash.h"
#include "sim/jit/program.h"
#include "sim/jit/tool.h"

namespace zesim::sim::jit {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

// The slowest of dpnp's modules takes a quarter of a second.
constexpr auto kTranslationLimit = 10s;
constexpr auto kCompilationLimit = 300s;
constexpr size_t kCacheBytes = size_t{256} << 20U;

fs::path compilerPath() {
  Dl_info self{};
  dladdr(&kCacheBytes, &self);
  return fs::absolute(self.dli_fname).parent_path() / "zesim" / "kernel-compiler";
}

fs::path cacheFolder() {
  if (const char* chosen = std::getenv("ZESIM_CACHE_DIR")) return chosen;
  if (const char* caches = std::getenv("XDG_CACHE_HOME"); caches != nullptr && *caches != '\0')
    return fs::path(caches) / "zesim";
  const char* home = std::getenv("HOME");
  return home == nullptr ? "" : fs::path(home) / ".cache" / "zesim";
}

// What else the result depends on.
const std::string& toolchain() {
  static const auto& hash =
      *new std::string(hashText({MappedFile(compilerPath()).bytes()}) + hostProcessor());
  return hash;
}

std::string compile(const std::vector<std::string>& modules) {
  const ToolFile compiled;
  std::list<ToolFile> bitcodes;
  std::vector<std::string> command = {compilerPath(), compiled.path()};
  std::vector<const ToolFile*> files = {&compiled};
  for (const std::string& module : modules) {
    const ToolFile spirv(module);
    const ToolFile& bitcode = bitcodes.emplace_back();
    command.push_back(bitcode.path());
    files.push_back(&bitcode);
    const ToolResult translation =
        runTool({ZESIM_LLVM_SPIRV, "-r", "--spirv-target-env=SPV-IR", spirv.path(), "-o", bitcode.path()},
                {&spirv, &bitcode}, kTranslationLimit);
    require(translation.status == 0, Problem::BadModel,
            "The SPIR-V is invalid, or llvm-spirv cannot read it: {}", translation.output);
  }
  const auto [status, output] = runTool(command, files, kCompilationLimit);
  require(status != kInvalidModuleStatus, Problem::BadModel, "{}", output);
  require(status != kNotSimulatedStatus, Problem::NotSimulated, "{}", output);
  if (status != 0) throw std::runtime_error("the kernel compiler ended: " + output);
  return compiled.content();
}

}  // namespace

std::shared_ptr<const CompiledModule> build(const std::vector<std::string>& modules) {
  for (const fs::path& tool : {fs::path(ZESIM_LLVM_SPIRV), compilerPath()})
    require(exists(tool), Problem::NotSimulated, "zesim needs {} to build kernels, and it is missing.",
            tool.string());
  std::string key = toolchain();
  for (const std::string& module : modules)
    key = hashText({std::as_bytes(std::span(key)), std::as_bytes(std::span(module))});

  const DiskCache cache(cacheFolder(), kCacheBytes);
  std::shared_ptr<const CompiledModule> compiled;
  const auto read = [&](std::span<const std::byte> bytes) {
    compiled = std::make_shared<CompiledModule>(CompiledModule::fromBytes(bytes));
  };
  cache.read(key, read);
  if (compiled) return compiled;
  const std::string bytes = compile(modules);
  read(std::as_bytes(std::span(bytes)));
  cache.write(key, std::as_bytes(std::span(bytes)));
  return compiled;
}

}  // namespace zesim::sim::jit
