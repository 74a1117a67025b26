#include "tools/cli/suites/conformance_record.h"

#include <map>
#include <nlohmann/json.hpp>

#include "sim/core/system/files.h"
#include "sim/core/text/error.h"
#include "sim/core/text/text.h"

namespace zesim::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kRecordVersion = 1;
// How the suite starts its reason for passing over a test on hardware.
constexpr std::string_view kOnlySimulated = "Only on the simulator";

std::string titleOf(const Json& machine) {
  const Json& device = machine.at("device");
  const std::string simulates = device.at("simulates");
  const std::string title = simulates.empty() ? fmt::format("{} ({})", device.at("name").get<std::string>(),
                                                            device.at("id").get<std::string>())
                                              : fmt::format("zesim ({})", simulates);
  return machine.contains("gpu") ? title + " and " + titleOf(machine["gpu"]) : title;
}

struct Stored {
  std::string title;
  Json facts;
  // By name: the outcome, and its detail.
  std::map<std::string, std::pair<std::string, std::string>> tests;

  explicit Stored(const std::string& path) try {
    Json json = Json::parse(sim::readFile(path));
    sim::require(json.at("version") == kRecordVersion, sim::Problem::BadSetting,
                 "{} is a record of version {}, and this zesim reads version {}.", path,
                 json.at("version").dump(), kRecordVersion);
    title = titleOf(json);
    for (const Json& test : json.at("tests"))
      tests[test.at("name")] = {test.at("outcome"), test.value("detail", "")};
    json.erase("tests");
    facts = json.flatten();
  } catch (const Json::exception& error) {
    sim::fail(sim::Problem::BadSetting, "{} is not what `zesim conform --json` writes: {}", path,
              error.what());
  } catch (const std::system_error& error) {
    sim::fail(sim::Problem::BadSetting, "Cannot read {}.", error.what());
  }
};

template <typename... Args>
void say(fmt::format_string<Args...> format, Args&&... args) {
  fmt::print("{}\n", sim::printable(fmt::format(format, std::forward<Args>(args)...)));
}

}  // namespace

std::string ConformanceRecord::title() const { return titleOf(Json::parse(machine)); }

bool ConformanceRecord::has(const std::string& kind) const {
  const Json json = Json::parse(machine);
  return json.at("device").at("kind") == kind || (kind == "GPU" && json.contains("gpu"));
}

std::string ConformanceRecord::toJson() const {
  Json json = {{"version", kRecordVersion},
               {"zesim", ZESIM_VERSION},
               {"target", nameOf(target)},
               {"loader", usesBundledLoader ? "bundled" : "system"}};
  json.update(Json::parse(machine));
  for (const auto& [name, verdict, detail] : outcomes)
    json["tests"].push_back({{"name", name}, {"outcome", nameOf(verdict)}, {"detail", detail}});
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

int compareRecords(const std::string& firstPath, const std::string& secondPath) {
  Stored first(firstPath);
  Stored second(secondPath);
  say("A: {}, from {}\nB: {}, from {}", first.title, firstPath, second.title, secondPath);
  for (const auto& fact : second.facts.items()) {
    if (!first.facts.contains(fact.key())) first.facts[fact.key()] = nullptr;
  }
  for (const auto& fact : first.facts.items()) {
    const Json other = second.facts.value(fact.key(), Json());
    if (other != fact.value())
      say("  {}: A {}, B {}", fact.key().substr(1), fact.value().dump(), other.dump());
  }
  for (const auto& test : first.tests) second.tests.try_emplace(test.first, "absent", "");
  int64_t same = 0;
  int64_t different = 0;
  int64_t onlySimulated = 0;
  for (const auto& [name, b] : second.tests) {
    const auto& a = first.tests.try_emplace(name, "absent", "").first->second;
    if (a.first == b.first) {
      ++same;
    } else if ((a.second.starts_with(kOnlySimulated) && b.first == "passed") ||
               (b.second.starts_with(kOnlySimulated) && a.first == "passed")) {
      ++onlySimulated;
    } else {
      ++different;
      say("{}: A {}, B {}", name, a.first, b.first);
      for (const std::string& line : sim::split(a.second + '\n' + b.second, '\n')) say("    {}", line);
    }
  }
  say("{} differ, {} agree, {} cannot run on hardware", different, same, onlySimulated);
  return different == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace zesim::cli
