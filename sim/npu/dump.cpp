#include "sim/npu/dump.h"

#include "sim/core/findings/findings.h"
#include "sim/core/system/files.h"
#include "sim/core/text/hash.h"

namespace zesim::sim {

void dumpModel(const std::filesystem::path& folder, const ModelFiles& model, std::string_view buildFlags,
               const CompileOptions& options) {
  const std::string machine = fmt::format("--device {} --driver {} --tiles {}", options.profile.device->name,
                                          toString(options.profile.release->version), options.clusters);
  const std::string name = "graph-" + hashText({model.xml, model.weights, std::as_bytes(std::span(machine))});
  const std::string notes =
      fmt::format("zesim explain {}.xml {}\n\nBuild flags: {}\n", name, machine, buildFlags);
  try {
    create_directories(folder);
    replaceFile(folder / (name + ".bin"), model.weights);
    replaceFile(folder / (name + ".txt"), std::as_bytes(std::span(notes)));
    replaceFile(folder / (name + ".xml"), model.xml);
  } catch (const std::system_error& error) {
    report(Rule::BadSetting, "A graph could not be saved for --dump: {}.", error.what());
  }
}

void dumpMachine(const std::filesystem::path& folder, std::string_view description) {
  const std::string text =
      fmt::format("{}\nThe --driver in a graph's notes is the simulator's.\n", description);
  try {
    create_directories(folder);
    replaceFile(folder / "machine.txt", std::as_bytes(std::span(text)));
  } catch (const std::system_error& error) {
    report(Rule::BadSetting, "The device's description could not be saved for --dump: {}.", error.what());
  }
}

}  // namespace zesim::sim
