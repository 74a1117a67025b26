#pragma once

#include <filesystem>
#include <functional>

#include "sim/graph/ir/container.h"
#include "sim/graph/plan/data/options.h"

namespace zesim::sim {

// Saves a model as graph-HASH.xml and .bin, and in graph-HASH.txt the command that explains it as it was
// compiled. A failure is a finding, and does not reach the program.
void dumpModel(const std::filesystem::path& folder, const ModelFiles& model, std::string_view buildFlags,
               const CompileOptions& options);

// Runs `write`, and reports it if that fails. `what` starts the sentence.
void saveForDump(std::string_view what, const std::function<void()>& write);

// Says which real device and driver the folder is from. Only a process's first call writes.
void dumpMachine(const std::filesystem::path& folder, std::string_view description);

}  // namespace zesim::sim
