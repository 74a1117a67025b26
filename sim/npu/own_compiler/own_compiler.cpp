#include "sim/npu/own_compiler/own_compiler.h"

#include <dlfcn.h>

#include <atomic>
#include <set>

#include "sim/core/findings/findings.h"
#include "sim/core/settings/openvino_files.h"
#include "sim/core/system/files.h"
#include "sim/core/system/places.h"
#include "sim/core/system/tool.h"

namespace zesim::sim {
namespace {

namespace fs = std::filesystem;

constinit std::atomic<bool> wasAskedFor = false;

// Before it opens a file, the dynamic linker looks for a loaded library whose soname is that very path.
// So no variable has to be set, and no function replaced.
void loadBlankAs(const std::string& path) {
  std::string image = readFile(partsFolder() / "blank-compiler.so");
  const size_t soname = image.find(std::string(path.size() + 1, '_'));
  if (soname == std::string::npos) return;
  image.replace(soname, path.size() + 1, path.c_str(), path.size() + 1);
  // Never closed, or another file would get its number, and so the name under which this one is loaded.
  const auto* file = new ToolFile(image);
  void* library = dlopen(file->path().c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return (void)dlerror();
  *static_cast<void (**)()>(dlsym(library, "zesimOnRequest")) = [] { wasAskedFor = true; };
}

[[gnu::destructor]] void reportUnansweredRequest() {
  if (!wasAskedFor) return;
  report(
      Rule::OwnCompilerHidden,
      "OpenVINO asked for its own NPU compiler, whose binaries zesim cannot run, and then sent the driver no "
      "graph. If the program sets NPU_COMPILER_TYPE to PLUGIN, leave that unset, or set it to DRIVER.");
}

}  // namespace

void hideOwnCompiler() try {
  const fs::path openVino = loadedOpenVino();
  if (openVino.empty()) return;
  std::set<std::string> paths;
  for (const char* name : {"libopenvino_intel_npu_compiler.so", "libopenvino_intel_npu_compiler_loader.so"}) {
    if (!exists(openVino.parent_path() / name)) continue;
    for (const fs::path& spelling : {openVino, absolute(openVino), canonical(openVino)})
      paths.insert(spelling.parent_path() / name);
  }
  for (const std::string& path : paths) loadBlankAs(path);
} catch (const std::system_error&) {
  // OpenVINO then sends a binary of Intel's, and the finding for that says what to do.
}

void forgetOwnCompilerRequests() { wasAskedFor = false; }

}  // namespace zesim::sim
