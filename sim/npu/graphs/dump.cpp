#include "sim/npu/graphs/dump.h"

#include <atomic>

#include "sim/core/findings/findings.h"
#include "sim/core/system/files.h"
#include "sim/core/text/hash.h"

namespace zesim::sim {

void saveForDump(std::string_view what, const std::function<void()>& write) {
  try {
    write();
  } catch (const std::system_error& error) {
    report(Rule::BadSetting, "{} could not be saved for --dump: {}.", what, error.what());
  }
}

void dumpModel(const std::filesystem::path& folder, const ModelFiles& model, std::string_view buildFlags,
               const CompileOptions& options) {
  const std::string machine = fmt::format("--device {} --driver {} --tiles {}", options.profile.device->name,
                                          toString(options.profile.release->version), options.clusters);
  const std::string name = "graph-" + hashText({model.xml, model.weights, std::as_bytes(std::span(machine))});
  const std::string notes =
      fmt::format("zesim explain {}.xml {}\n\nBuild flags: {}\n", name, machine, buildFlags);
  saveForDump("A graph", [&] {
    create_directories(folder);
    replaceFile(folder / (name + ".bin"), model.weights);
    replaceFile(folder / (name + ".txt"), std::as_bytes(std::span(notes)));
    replaceFile(folder / (name + ".xml"), model.xml);
  });
}

void dumpMachine(const std::filesystem::path& folder, std::string_view description) {
  static constinit std::atomic<bool> wasSaved = false;
  if (wasSaved.exchange(true)) return;
  const std::string text =
      fmt::format("{}\nThe --driver in a graph's notes is the simulator's.\n", description);
  saveForDump("The device's description", [&] {
    create_directories(folder);
    replaceFile(folder / "machine.txt", std::as_bytes(std::span(text)));
  });
}

}  // namespace zesim::sim
