#include "sim/jit/load/build.h"

#include <cpuid.h>
#include <fmt/ranges.h>

#include <list>
#include <optional>

#include "sim/core/system/disk_cache.h"
#include "sim/core/system/files.h"
#include "sim/core/system/places.h"
#include "sim/core/system/tool.h"
#include "sim/core/text/error.h"
#include "sim/core/text/hash.h"
#include "sim/core/text/kernel_names.h"

namespace zesim::sim::jit {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr auto kCompilationLimit = 300s;
constexpr size_t kCacheBytes = size_t{256} << 20U;

#ifdef __SANITIZE_ADDRESS__
// The kernel compiler then reserves terabytes of addresses.
constexpr size_t kMostKilobytes = 0;
#else
constexpr size_t kMostKilobytes = size_t{4} << 20U;
#endif

fs::path compilerPath() { return partsFolder() / "kernel-compiler"; }

// The CPU's model, its instructions, and the registers that the system has turned on.
std::string describeProcessor() {
  std::array<std::array<unsigned, 4>, 3> leaves{};
  constexpr std::array kNumbers = {0x1U, 0x7U, 0xdU};
  for (size_t i = 0; i < leaves.size(); ++i)
    __get_cpuid_count(kNumbers[i], 0, leaves[i].data(), &leaves[i][1], &leaves[i][2], &leaves[i][3]);
  // That one tells the cores apart.
  leaves[0][1] = 0;
  return hashText({std::as_bytes(std::span(leaves))});
}

// What else the result depends on.
const std::string& toolchain() {
  static const auto& hash =
      *new std::string(hashText({MappedFile(compilerPath()).bytes()}) + describeProcessor());
  return hash;
}

std::string runCompiler(const std::string& step, const std::vector<std::string_view>& inputs,
                        const std::vector<std::string>& options) {
  const ToolFile compiled;
  std::list<ToolFile> sources;
  std::vector<std::string> command = {compilerPath(), compiled.path(), step};
  std::vector<const ToolFile*> files = {&compiled};
  for (const std::string_view input : inputs) {
    files.push_back(&sources.emplace_back(input));
    command.push_back(sources.back().path());
  }
  command.insert(command.end(), options.begin(), options.end());
  const ToolResult result = runTool(command, files, {kCompilationLimit, kMostKilobytes});
  const std::string output = result.summary();
  require(result.status != kInvalidModuleStatus, Problem::BadModel, "{}", output);
  require(result.status != kNotSimulatedStatus, Problem::NotSimulated, "{}", output);
  if (result.status != 0) throw std::runtime_error("the kernel compiler ended: " + output);
  return compiled.content();
}

template <typename Compiled>
Compiled compileOnce(const std::string& step, const std::vector<std::string_view>& inputs,
                     const std::vector<std::string>& options = {}) {
  require(exists(compilerPath()), Problem::NotSimulated,
          "zesim needs {} to build kernels, and it is missing.", compilerPath().string());
  std::string key = fmt::format("{}{}{}", toolchain(), step, fmt::join(options, " "));
  for (const std::string_view input : inputs)
    key = hashText({std::as_bytes(std::span(key)), std::as_bytes(std::span(input))});
  const DiskCache cache(cacheFolder(), kCacheBytes);
  std::optional<Compiled> cached;
  cache.read(key, [&](std::span<const std::byte> bytes) { cached = Compiled::fromBytes(bytes); });
  if (cached) return std::move(*cached);
  const std::string bytes = runCompiler(step, inputs, options);
  cache.write(key, std::as_bytes(std::span(bytes)));
  return Compiled::fromBytes(std::as_bytes(std::span(bytes)));
}

}  // namespace

std::shared_ptr<const CompiledModule> buildModule(const std::vector<std::string>& modules) {
  return std::make_shared<CompiledModule>(
      compileOnce<CompiledModule>("module", {modules.begin(), modules.end()}));
}

CompiledKernel buildKernel(const CompiledModule& module, size_t kernel, const ExtraChecks& checks) try {
  const std::string list =
      fmt::format("{},{}", checks.races ? "races" : "", checks.uninitialised ? "uninitialised" : "");
  return compileOnce<CompiledKernel>("kernel", {module.bitcode}, {std::to_string(kernel), list});
} catch (const Error& error) {
  fail(error.problem(), "Kernel '{}': {}", readableKernelName(module.kernels[kernel].name), error.what());
}

}  // namespace zesim::sim::jit
