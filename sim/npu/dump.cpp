#include "sim/npu/dump.h"

#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "sim/core/files.h"
#include "sim/core/findings.h"

namespace zesim::sim {
namespace {

// By way of a name of this thread's own, since parallel tests compile the same model at the same time.
void save(const std::filesystem::path& path, Bytes bytes) {
  const std::string partial = fmt::format("{}.{}.partial", path.string(), gettid());
  writeFile(partial, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  std::filesystem::rename(partial, path);
}

}  // namespace

void dumpModel(const std::filesystem::path& folder, const ModelFiles& model, std::string_view buildFlags,
               const CompileOptions& options) {
  const std::string machine = fmt::format("--device {} --driver {} --tiles {}", options.profile.device->name,
                                          toString(options.profile.release->version), options.clusters);
  uint64_t hash = 0;
  for (const Bytes part : {model.xml, model.weights, std::as_bytes(std::span(machine))})
    hash = XXH3_64bits_withSeed(part.data(), part.size(), hash);
  const std::string name = fmt::format("graph-{:012x}", hash >> 16U);
  const std::string notes =
      fmt::format("zesim explain {}.xml {}\n\nBuild flags: {}\n", name, machine, buildFlags);
  try {
    create_directories(folder);
    save(folder / (name + ".bin"), model.weights);
    save(folder / (name + ".txt"), std::as_bytes(std::span(notes)));
    save(folder / (name + ".xml"), model.xml);
  } catch (const std::system_error& error) {
    report(Rule::BadSetting, "A graph could not be saved for --dump: {}.", error.what());
  }
}

}  // namespace zesim::sim
