#include "sim/core/settings/openvino_files.h"

#include <fmt/format.h>
#include <link.h>

namespace zesim::sim {

namespace fs = std::filesystem;

fs::path loadedOpenVino() {
  fs::path found;
  const auto visit = [](dl_phdr_info* library, size_t /*size*/, void* out) {
    if (!fs::path(library->dlpi_name).filename().string().starts_with("libopenvino.so")) return 0;
    *static_cast<fs::path*>(out) = library->dlpi_name;
    return 1;
  };
  dl_iterate_phdr(visit, &found);
  return found;
}

fs::path findOpenVinoLibrary(const fs::path& folder, std::string_view start) {
  for (const char* inside : {"", "libs", "lib", "runtime/lib/intel64"}) {
    std::error_code missing;
    for (const fs::path& file : fs::directory_iterator(folder / inside, missing)) {
      if (file.filename().string().starts_with(start)) return file;
    }
  }
  return {};
}

std::string ownCompilerAdvice(const fs::path& folder) {
  const fs::path compiler = findOpenVinoLibrary(folder, "libopenvino_intel_npu_compiler");
  if (compiler.empty()) return {};
  return fmt::format(
      "This OpenVINO brings its own NPU compiler, {}, whose binaries zesim cannot run. Set the property "
      "NPU_COMPILER_TYPE to DRIVER, in the program or in a plugins.xml beside libopenvino. Or use OpenVINO's "
      "wheel, or --device meteor-lake.",
      compiler.string());
}

}  // namespace zesim::sim
