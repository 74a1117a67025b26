#include "tools/cli/info/listings.h"

#include <fmt/ranges.h>

#include <map>

#include "sim/core/settings/profile.h"
#include "sim/core/settings/settings.h"
#include "sim/core/text/text.h"
#include "sim/graph/ir/device_ops.h"
#include "sim/graph/ops/registry.h"

namespace zesim::cli {
namespace {

std::string wrapped(std::string_view text) {
  constexpr size_t kWidth = 100;
  std::string lines;
  std::string line;
  for (const std::string& word : sim::split(text, ' ')) {
    if (line.size() + word.size() >= kWidth) lines += std::exchange(line, {}) + '\n';
    line += (line.empty() ? "    " : " ") + word;
  }
  return lines + line + '\n';
}

std::string shortly(const sim::Version& version) {
  return fmt::format("{}.{}", version.major, version.minor);
}

std::string_view treatmentOf(const sim::LayerLabel& op) {
  if (op.type == "Const" || op.type == "ReadValue" || op.type == "Assign" ||
      sim::findOpFactory(op) != nullptr)
    return "computed";
  return op.opset == 0 ? "not simulated: internal to OpenVINO" : "delegated";
}

}  // namespace

std::string opsAsMarkdown() {
  std::string text = "| op | opsets | zesim | on the device |\n|---|---|---|---|\n";
  for (const std::string_view type : sim::deviceOpTypes()) {
    std::map<std::string_view, std::vector<int>> versions;
    for (int opset = 0; opset < sim::Opsets::kLimit; ++opset) {
      const sim::LayerLabel op{"", std::string(type), opset};
      if (!isUnlistedVersion(op) || sim::findOpFactory(op) != nullptr)
        versions[treatmentOf(op)].push_back(opset);
    }
    for (const auto& [treatment, opsets] : versions) {
      text += fmt::format("| {} | {} | {} | {} |\n", type,
                          opsets[0] == 0 ? "-" : fmt::format("{}", fmt::join(opsets, ", ")), treatment,
                          nameOf(sim::engineOf(type)));
    }
  }
  return text + "| any other | | refused, as by the device | |\n";
}

std::string describeDevices() {
  std::string text = fmt::format("{:<14}{:<10}{:<10}{}\n", "device", "platform", "clusters", "bytes in each");
  for (const sim::DeviceProfile& device : sim::allDevices()) {
    text += fmt::format("{:<14}{:<10}{:<10}{}\n", device.name, device.platform, device.clusters,
                        sim::grouped(device.tiling->budget));
  }
  text += fmt::format("{:<14}a driver that finds no device\n\n{:<8}{:<7}{:<6}{:<10}", "none", "driver",
                      "graph", "API", "compiler");
  for (const sim::DeviceProfile& device : sim::allDevices()) text += fmt::format("{:>14}", device.name);
  for (const sim::ReleaseProfile& release : sim::allReleases()) {
    text += fmt::format("\n{:<8}{:<7}{:<6}{:<10}", toString(release.version), shortly(release.graphExtension),
                        shortly(release.api), shortly(release.compiler));
    for (const sim::DeviceProfile& device : sim::allDevices()) {
      const char* support = sim::Profile{&device, &release}.compilesStrides() ? "strides" : "yes";
      text += fmt::format("{:>14}", release.version < device.firstRelease ? "-" : support);
    }
  }
  return text + fmt::format("\n\nThe default is {} on {}. \"-\": that pair never existed.\n",
                            sim::kDefaultDevice, sim::kDefaultRelease);
}

std::string describeRules(std::string_view id) {
  const auto rules = id.empty() ? sim::allRules() : std::span(&infoOf(sim::parseRule(id)), 1);
  std::string text;
  for (const sim::RuleInfo& rule : rules) {
    text += fmt::format("{} ({}, cause: {})\n{}{}", rule.id, nameOf(rule.severity), nameOf(rule.cause),
                        wrapped(rule.meaning), wrapped(fmt::format("Targets: {}.", targetsOf(rule.rule))));
  }
  return text;
}

std::string rulesAsMarkdown() {
  std::string text = "| id | severity | cause | meaning | targets |\n|---|---|---|---|---|\n";
  for (const sim::RuleInfo& rule : sim::allRules()) {
    text += fmt::format("| `{}` | {} | {} | {} | {} |\n", rule.id, nameOf(rule.severity), nameOf(rule.cause),
                        rule.meaning, targetsOf(rule.rule));
  }
  return text;
}

}  // namespace zesim::cli
