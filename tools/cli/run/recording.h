#pragma once

#include "sim/core/system/files.h"
#include "tools/cli/host/child.h"
#include "tools/cli/host/environment.h"
#include "tools/cli/output/report.h"

namespace zesim::cli {

// A temporary folder with a journal, in which the drivers of child processes record what they do.
class Recording {
 public:
  explicit Recording(const Environment& environment);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_.path(); }

  // A user's command. A `zesim run` around this one gets its counts and findings too.
  Ending runCommand(char** command, const std::string& failOn);

  // One of zesim's own programs, whose findings are judged here. An outer `zesim run` gets only its counts.
  struct Worker {
    Ending ending;
    std::string output;
  };
  [[nodiscard]] Worker runWorker(std::vector<std::string> command);

  [[nodiscard]] Report report() const;
  // Those that no process got as far as.
  [[nodiscard]] std::vector<std::string> idleFaults() const;

 private:
  void prepareChild() const;

  const Environment& environment_;
  std::optional<Child> child_;  // before the folder, so that its keeper guards that to the end
  sim::TemporaryFolder folder_;
  sim::Journal journal_;
};

// For the pytest plugin, whose process holds the drivers itself: begins a journal in that folder if there is
// none, and returns its report.
std::string readJournal(const std::filesystem::path& folder);

}  // namespace zesim::cli
