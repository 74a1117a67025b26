#include "sim/core/findings/trace.h"

#include <fcntl.h>
#include <unistd.h>

#include <chrono>
#include <nlohmann/json.hpp>

#include "sim/core/findings/findings.h"
#include "sim/core/findings/recorder.h"
#include "sim/core/system/files.h"
#include "sim/core/system/thread_number.h"

namespace zesim::sim {
namespace {

using Json = nlohmann::ordered_json;

// Above any thread id.
constexpr int64_t kFirstDeviceTrack = 10'000'000;

const std::string& tracePath() { return Recorder::current().tracePath(); }

std::string lineOf(const Json& event) { return event.dump(-1, ' ', false, Json::error_handler_t::replace); }

Json naming(const char* what, int64_t track, const std::string& name) {
  return {{"ph", "M"}, {"name", what}, {"pid", getpid()}, {"tid", track}, {"args", {{"name", name}}}};
}

}  // namespace

uint64_t hostNanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Track Track::ofThisThread() { return {threadNumber(), "calls"}; }
Track Track::ofLayers() { return {kFirstDeviceTrack, "layers"}; }
Track Track::ofCluster(int cluster) {
  return {kFirstDeviceTrack + 1 + cluster, fmt::format("cluster {}", cluster)};
}
Track Track::ofQueue(int64_t number) {
  return {2 * kFirstDeviceTrack + number, fmt::format("queue {}", number)};
}

bool isTracing() { return !tracePath().empty(); }

void trace(const Track& track, std::string_view category, std::string_view name, uint64_t start,
           const Details& details) {
  const auto microseconds = [](uint64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1000; };
  Json event = {{"ph", "X"},
                {"cat", category},
                {"name", name},
                {"pid", getpid()},
                {"tid", track.id},
                {"ts", microseconds(start)},
                {"dur", microseconds(hostNanoseconds() - start)}};
  for (const auto& [key, value] : details) event["args"][key] = value;
  std::string lines = lineOf(event) + ",\n";
  if (Recorder::current().isNewTrack(track.id))
    lines = lineOf(naming("thread_name", track.id, track.name)) + ",\n" + lines;
  try {
    const File file(tracePath(), O_WRONLY | O_CREAT | O_APPEND);
    file.write(lseek(file.descriptor(), 0, SEEK_END) == 0 ? "[\n" + lines : lines);
  } catch (const std::system_error& error) {
    report(Rule::BadSetting, "The trace cannot be written: {}.", error.what());
  }
}

void beginTraceFile(const std::string& path) { writeFile(path, "[\n"); }

void endTraceFile(const std::string& path) {
  File(path, O_WRONLY | O_APPEND).write(lineOf(naming("process_name", 0, "zesim run")) + "\n]\n");
}

}  // namespace zesim::sim
