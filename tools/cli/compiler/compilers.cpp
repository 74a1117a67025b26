#include "tools/cli/compiler/compilers.h"

#include <fmt/ranges.h>

#include "sim/core/system/places.h"
#include "sim/graph/judge/intel/installation.h"
#include "tools/cli/host/helper.h"

namespace zesim::cli {
namespace {

void listCompilers() {
  constexpr const char* kRow = "{:<10}{:<15}{:<10}{}\n";
  std::string table = fmt::format(kRow, "compiler", "state", "OpenVINO", "shipped by drivers");
  for (const sim::IntelCompiler& compiler : sim::allIntelCompilers()) {
    std::vector<std::string> drivers;
    for (const sim::ReleaseProfile& release : sim::allReleases()) {
      if (release.compiler == compiler.version) drivers.push_back(toString(release.version));
    }
    table +=
        fmt::format(kRow, compiler.name(), isInstalled(compiler) ? "installed" : "available",
                    compiler.openVino, drivers.empty() ? "-" : fmt::format("{}", fmt::join(drivers, ", ")));
  }
  const std::string advice = sim::wineAdvice();
  fmt::print("{}\nThey are kept in {}.\n{}\n", table, (sim::cacheFolder() / "compilers").string(),
             advice.empty() ? fmt::format("Wine is {}.", sim::findWine().string()) : advice);
}

void installCompiler(const sim::IntelCompiler& compiler, const std::string& wheel) {
  if (!isInstalled(compiler) || !wheel.empty()) {
    std::vector<std::string> arguments = {folderOf(compiler), std::string(compiler.openVino),
                                          std::string(compiler.sha256), wheel};
    for (const std::string_view library : compiler.libraries()) arguments.emplace_back(library);
    runHelper("install_compiler.py", arguments);
  }
  fmt::print("Intel's compiler {} is installed in {}.\n", compiler.name(), folderOf(compiler).string());
  const std::string missing = missingParts(compiler);
  fmt::print("{}\n",
             missing.empty() ? fmt::format("Use it with --compiler intel:{}.", compiler.name()) : missing);
}

// Its verdicts stay, since they are small and still true.
void removeCompiler(const sim::IntelCompiler& compiler) {
  const bool wasThere = remove_all(folderOf(compiler)) > 0;
  fmt::print("Intel's compiler {} {}.\n", compiler.name(), wasThere ? "is removed" : "was not installed");
}

}  // namespace

int manageCompilers(const CompilerOptions& options) {
  using enum CompilerOptions::Action;
  if (options.action == List) listCompilers();
  if (options.action == Install) installCompiler(sim::parseIntelCompiler(options.version), options.wheel);
  if (options.action == Remove) removeCompiler(sim::parseIntelCompiler(options.version));
  return EXIT_SUCCESS;
}

}  // namespace zesim::cli
