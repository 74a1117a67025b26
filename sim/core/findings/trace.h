#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// The Trace Event format, which Perfetto opens. Every process appends to one file as things happen.
// The format allows the closing bracket to be missing, so a crash leaves a trace that opens.
namespace zesim::sim {

uint64_t hostNanoseconds();

// A row of the timeline, within a process.
struct Track {
  int64_t id;
  std::string name;

  static Track ofThisThread();
  static Track ofQueue(int64_t number);
  static Track ofLayers();
  static Track ofCluster(int cluster);
};

bool isTracing();

using Details = std::vector<std::pair<std::string, std::string>>;

// Records something that began at `start` and ends now. A failure to write is a finding.
void trace(const Track& track, std::string_view category, std::string_view name, uint64_t start,
           const Details& details = {});

// For `zesim run`, which starts the file afresh and ends it as strict JSON. Both throw std::system_error.
void beginTraceFile(const std::string& path);
void endTraceFile(const std::string& path);

}  // namespace zesim::sim
